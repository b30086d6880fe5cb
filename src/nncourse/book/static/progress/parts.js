import { html } from "../explore/parts/dom.js";
import { addressOf } from "./course.js";

/** @type {(words: string, onPress: () => void) => HTMLButtonElement} */
export function button(words, onPress) {
  const element = html("button", { type: "button", class: "progress-button" }, words);
  element.onclick = onPress;
  return element;
}

/** @type {(page: string, words: string) => HTMLAnchorElement} */
export const link = (page, words) => html("a", { href: addressOf(page) }, words);

/** @type {(count: number, thing: string) => string} */
export const counted = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;
