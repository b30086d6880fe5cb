// Which runs the reader has finished, and for each whether both first tries were right.

import { storage } from "../../storage.js";
import { clearable } from "../../undo.js";

/** @type {(entry: unknown) => entry is boolean} */
const isBoolean = (entry) => typeof entry === "boolean";

/** @param {string} [page] */
export const resultsOn = (page) => clearable("drill", "results", isBoolean, (a, b) => a && b, page);

/**
 * Every run that was ever missed, and whether it has since been finished without a slip.
 * @param {string} [page]
 */
export const missesOn = (page) => storage("drill-misses", "mended", isBoolean, page);

/** @param {string} [page] */
export function drillProgress(page) {
  const [results, misses] = [resultsOn(page), missesOn(page)];

  /** @param {string} id */
  const wasMissed = (id) => id in misses.load() || results.load()[id] === false;

  return {
    results,
    /** Noted at once, so that skipping or reloading gives no new first try. @param {string} id */
    miss: (id) => misses.put(id, false),

    /** @type {(id: string, withoutSlip: boolean) => boolean} whether the browser kept it */
    finish(id, withoutSlip) {
      const missed = wasMissed(id);
      if (missed) misses.put(id, withoutSlip);
      return results.put(id, !missed);
    },

    /** @param {string} id */
    needsAnotherGo: (id) => wasMissed(id) && !misses.load()[id],

    startAgain() {
      const missed = Object.entries(results.load()).filter(([, atOnce]) => !atOnce);
      misses.update((known) => ({ ...Object.fromEntries(missed), ...known }));
      results.clear();
    },

    /** @param {string[]} runs */
    score(runs) {
      const [saved, missed] = [results.load(), misses.load()];
      const finished = runs.filter((id) => id in saved);
      const atOnce = finished.filter((id) => saved[id] && !(id in missed));
      return { finished: finished.length, atOnce: atOnce.length };
    },
  };
}
