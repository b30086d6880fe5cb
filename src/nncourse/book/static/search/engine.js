// Asks Pagefind, and puts the section that teaches a term before whatever it finds.

import { phrasings, termKey } from "./query.js";

/**
 * @typedef {{url: string, title: string, heading: string}} Place
 * @typedef {Place & {term: string, definition: string}} Term
 * @typedef {Place & {excerpt: string}} Mention the excerpt is HTML, escaped by Pagefind
 * @typedef {{excerpt: string, meta: {url: string, page: string, title: string}}} Fragment
 * @typedef {{id: string, score: number, data: () => Promise<Fragment>}} Match
 * @typedef {{search: (query: string) => Promise<{results: Match[]}>}} Pagefind
 * @typedef {{pagefind: Pagefind, terms: Term[], words: string}} Index
 */

const FOLDER = new URL("../../_search/", import.meta.url);

/** @returns {Promise<Index>} */
async function load() {
  const response = await fetch(new URL("vocabulary.json", FOLDER), { cache: "no-cache" });
  const { terms, words } = await response.json();
  const pagefind = await import(new URL("pagefind.js", FOLDER).href);
  await pagefind.options({
    basePath: FOLDER.pathname,
    excerptLength: 28,
    // Only a heading counts beside the text. A short section is no better than a long one.
    ranking: { pageLength: 0.3, metaWeights: { title: 3, page: 0.5, url: 0 } },
  });
  return { pagefind, terms, words };
}

/** @type {Promise<Index> | undefined} */
let index;

/**
 * The sections that teach the query, if it is in the glossary, and all matches, best first.
 * @param {string} query
 */
export async function search(query) {
  index ??= load().catch((error) => {
    index = undefined;
    throw error;
  });
  const { pagefind, terms, words } = await index;
  const answers = await Promise.all(phrasings(query, words).map((text) => pagefind.search(text)));
  const ranked = answers.flatMap(({ results }) => results).sort((a, b) => b.score - a.score);
  const key = termKey(query);
  return {
    taught: terms.filter(({ term }) => termKey(term) === key),
    matches: ranked.filter((match, at) => ranked.findIndex(({ id }) => id === match.id) === at),
  };
}

/**
 * @param {Match} match
 * @returns {Promise<Mention>}
 */
export async function read(match) {
  const { excerpt, meta } = await match.data();
  return { url: meta.url, title: meta.page, heading: meta.title, excerpt };
}
