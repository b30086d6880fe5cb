// A page's answers: for each question, the options tried, in order.

import { cardsOn, rate } from "../review/schedule.js";
import { clearable } from "../undo.js";

/** @import { Question } from "./question.js" */

/** @type {(tried: unknown) => tried is string[]} */
const isList = (tried) => Array.isArray(tried) && tried.every((id) => typeof id === "string");

/** @type {(earlier: string[], later: string[]) => string[]} */
const join = (earlier, later) => [...new Set([...earlier, ...later])];

/** @param {string} [page] */
export const answersOn = (page) => clearable("quizzes", "answers", isList, join, page);

/**
 * A missed question gets a review card. That outlives "Clear my answers", so a retry is known.
 * @param {Question[]} questions
 * @param {string} [page]
 */
export function quizProgress(questions, page) {
  const [answers, cards] = [answersOn(page), cardsOn(page)];

  /** @param {Question} question */
  const tried = ({ id, options }) =>
    (answers.load()[id] ?? []).filter((choice) => options.some((option) => option.id === choice));

  // A miss from before there were cards has no date, so it is due at once.
  for (const question of questions) {
    const [first] = tried(question);
    if (first && first !== question.answer && !(question.id in cards.load())) {
      cards.put(question.id, { step: 0, due: "1970-01-01", time: 0 });
    }
  }

  /** @type {(question: Question, option: string) => boolean} whether the browser kept it */
  function choose(question, option) {
    const before = tried(question);
    if (!before.length && option !== question.answer) rate(cards, question.id, "missed");
    return answers.put(question.id, join(before, [option]));
  }

  function score() {
    const solved = questions.filter((question) => tried(question).includes(question.answer));
    const missed = cards.load();
    return { right: solved.length, atOnce: solved.filter(({ id }) => !(id in missed)).length };
  }

  return { answers, tried, choose, score };
}
