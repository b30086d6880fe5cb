// The theme's two menus, which are drawers on a phone.
document.addEventListener("DOMContentLoaded", () => {
  // The theme scrolls the book's menu to where it was on the last page, wherever that was.
  const showCurrentPage = () => {
    const link = document.querySelector(".bd-docs-nav a.current");
    const menu = link?.closest(".bd-sidebar-primary");
    if (!link || !menu) return;
    const { top, bottom } = link.getBoundingClientRect();
    const frame = menu.getBoundingClientRect();
    if (top < frame.top || bottom > Math.min(frame.bottom, innerHeight)) {
      menu.scrollTop += top - frame.top - frame.height / 3;
    }
  };
  showCurrentPage();
  for (const toggle of document.querySelectorAll(".primary-toggle")) {
    toggle.addEventListener("click", showCurrentPage);
  }

  for (const drawer of document.querySelectorAll("dialog[id$='-sidebar-modal']")) {
    drawer.addEventListener("click", ({ target }) => {
      const followed = target instanceof Element && target.closest("a[href]");
      if (followed && drawer instanceof HTMLDialogElement) drawer.close();
    });
  }
});
