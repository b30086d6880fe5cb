// Keeps the page's address and the playground's settings in step, in both directions.

import { toQuery } from "./settings.js";

/** @import { Settings } from "./settings.js" */

/** Browsers limit how often the address may change, and drawing changes it often. */
const WAIT_MS = 150;

/**
 * @param {() => Settings} current
 * @param {() => void} onMove called when Back or Forward has led to other settings
 */
export function address(current, onMove) {
  let written = location.search;
  let timer = 0;

  const link = () => new URL(`?${toQuery(current())}`, location.href).href.replace(/\?$/, "");

  function replace() {
    clearTimeout(timer);
    history.replaceState(history.state, "", link());
    written = location.search;
  }

  addEventListener("popstate", () => {
    // A link to a section of the page leaves the run alone.
    if (location.search === written) return;
    clearTimeout(timer);
    written = location.search;
    onMove();
  });

  return {
    link,
    update() {
      clearTimeout(timer);
      timer = setTimeout(replace, WAIT_MS);
    },
    /**
     * Gives a change its own entry in the history, so that Back takes it back.
     * @param {() => void} change
     */
    push(change) {
      replace();
      change();
      if (link() !== location.href) history.pushState(null, "", link());
      written = location.search;
    },
  };
}
