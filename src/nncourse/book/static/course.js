// Whatever scrolls sideways must be reachable by keyboard.
function markScrollers() {
  const candidates = ".maths, .bd-article pre, .output.text_html, .pst-scrollable-table-container";
  for (const element of document.querySelectorAll(candidates)) {
    if (element.scrollWidth > element.clientWidth) element.setAttribute("tabindex", "0");
  }
}
markScrollers();
document.fonts.ready.then(markScrollers);
window.addEventListener("resize", markScrollers);
document.addEventListener("toggle", markScrollers, true);

// Bootstrap's script would be a sixth of a page. Only menus that _config.yml adds need it.
if (document.querySelector("[data-bs-toggle]:not([data-bs-toggle=tooltip])")) {
  const script = document.createElement("script");
  script.src = `${document.documentElement.dataset.content_root}_static/scripts/bootstrap.js`;
  document.head.append(script);
}

/** @param {Element} figure */
async function upgradeFigure(figure) {
  try {
    const { upgrade } = await import("./explore/parts/frame.js");
    await upgrade(/** @type {HTMLElement} */ (figure));
  } catch (error) {
    console.error(`${figure.id} stays a still figure:`, error);
  }
}

// Browsers refuse modules to a page opened from a file. It keeps its still figures and answers.
if (location.protocol !== "file:") {
  const nearby = new IntersectionObserver(
    (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        nearby.unobserve(target);
        upgradeFigure(target);
      }
    },
    { rootMargin: "600px 0px" },
  );
  for (const figure of document.querySelectorAll("figure.explorable")) {
    // A link to a preset lands far below the playground, which must still answer it.
    if (figure.matches("[data-kind=playground]")) upgradeFigure(figure);
    else nearby.observe(figure);
  }
  const work = document.querySelector(".solve-work[data-runtime^=_]");
  if (work instanceof HTMLElement) {
    import("./solve/solve.js").then(({ upgradeExercise }) => upgradeExercise(work));
  }
  if (document.querySelector(".admonition.quiz")) {
    import("./quiz/quiz.js").then(({ upgradeQuizzes }) => upgradeQuizzes());
  }
  import("./progress/start.js");
}
