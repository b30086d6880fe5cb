// What there is to do in this edition of the course, as the build lists it.

import { SITE, storage } from "../storage.js";

/**
 * @typedef {object} Page
 * @property {string} name
 * @property {string} title
 * @property {number} [quizzes] how many; absent if the page has no question of any kind
 * @property {string[]} [tasks] those that can be done on the page
 * @property {number} [notebookTasks] how many others there are
 * @property {boolean} [byHand] whether a person marks some of those
 * @property {string[]} [runs] of the drill
 * @typedef {import("../solve/answers.js").Answer} Answer
 */

/** @param {string} page */
export const addressOf = (page) => new URL(`${page}.html`, SITE).href;

/** @param {string} page */
export const isLesson = (page) => /^lessons\/\d/.test(page);

/** @param {string} path */
export async function fetchJson(path) {
  const response = await fetch(new URL(path, SITE), { cache: "no-cache" });
  if (!response.ok) throw new Error(`${path} did not load`);
  return response.json();
}

/** @type {Promise<{pages: Page[]}> | undefined} */
let manifest;

export function course() {
  manifest ??= fetchJson("_progress/course.json");
  return manifest;
}

/** @param {any} answer @returns {answer is Answer} */
const isAnswer = (answer) => typeof answer?.code === "string";

/** What the editor has saved. @param {string} [page] */
export const codeOn = (page) => storage("answers", "tasks", isAnswer, page);

/** @param {Page} page */
export function tasksPassed({ name, tasks = [] }) {
  const answers = codeOn(name).load();
  return tasks.filter((task) => answers[task]?.status === "correct").length;
}
