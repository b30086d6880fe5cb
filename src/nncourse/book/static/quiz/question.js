// Reads a quick check from its written form.

/** @typedef {ReturnType<typeof readQuiz>[number]} Question */

/**
 * What a node says. The structure of maths counts, or x² and x₂ would be the same.
 * @param {Node} node
 * @returns {string}
 */
export function wording(node) {
  if (node instanceof Text) return node.data;
  if (node instanceof HTMLButtonElement) return ""; // the theme's "copy" beside code
  const inner = [...node.childNodes].map(wording).join("");
  return node instanceof MathMLElement ? `${node.localName}(${inner})` : inner;
}

/**
 * A short name for a text (32-bit FNV-1a), whatever its spacing.
 * @param {string} text
 */
export function fingerprint(text) {
  let hash = 0x811c9dc5;
  for (const character of text.replace(/\s+/g, "")) {
    hash = Math.imul(hash ^ (character.codePointAt(0) ?? 0), 0x01000193);
  }
  return (hash >>> 0).toString(36);
}

/**
 * A question is known by its words and its right answer, not by its number or the order of its
 * options. So moving it keeps the reader's answer, and rewording it asks afresh.
 * @param {Element} box
 */
export function readQuiz(box) {
  const fold = box.querySelector(":scope > details");
  const list = [...box.querySelectorAll(":scope > ol")].at(-1);
  const reasons = [...(fold?.querySelector("ol")?.children ?? [])];
  if (!fold || !list || list.children.length !== reasons.length) return [];
  const options = [...list.children].map((item, i) => ({
    item,
    reason: reasons[i],
    id: fingerprint(wording(item)),
    right: reasons[i].querySelector("strong")?.textContent === "Yes.",
  }));
  const right = options.filter((option) => option.right);
  if (right.length !== 1) return [];
  const stem = [...box.children].slice(1).filter((part) => part !== list && part !== fold);
  const words = [...stem.map(wording), ...options.map(({ id }) => id).sort(), right[0].id];
  const id = fingerprint(words.join("|"));
  const revise = fold.querySelector(":scope > ol ~ p");
  return [{ box, list, fold, revise, options, id, answer: right[0].id }];
}
