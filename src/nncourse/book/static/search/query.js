// From what a reader types to the words that the book uses.

const FILLER = new Set(
  "a an and are do does for how i in is it of on the to what when why".split(" "),
);
const ENDING = /(?<=\w{3})(ations?|ing|ers?|ed|ies|es?|s)$/;
const MOST_PHRASINGS = 4;

/** @type {[RegExp, string][]} */
const SPELLINGS = [
  [/(?<=\w{2}[iy])z(?=[aei]|$)/, "s"],
  [/(?<=\w{2}[iy])s(?=[aei])/, "z"],
  [/(?<=\w{3})or/, "our"],
  [/(?<=\w{2})ter(?=s?$)/, "tre"],
  [/(?<=\w{2})tered$/, "tred"],
  [/(?<=\w{3}e)l(?=ed|ing)/, "ll"],
];

/**
 * The words that matter, in lower case and with no possessive.
 * @param {string} text
 */
function wordsOf(text) {
  const plain = text.toLowerCase().replace(/['’]s?(?!\p{L})/gu, "");
  const words = plain.match(/[\p{L}\p{N}_]+/gu) ?? [];
  const telling = words.filter((word) => !FILLER.has(word));
  return telling.length ? telling : [...words];
}

/**
 * The query in each spelling that the book has. There is none if the book lacks one of its words:
 * Pagefind would answer "zebra" with every "z".
 * @param {string} query
 * @param {string} vocabulary every word of the book
 */
export function phrasings(query, vocabulary) {
  let phrases = [""];
  for (const word of wordsOf(query)) {
    const spellings = new Set([word, ...SPELLINGS.map(([from, to]) => word.replace(from, to))]);
    const used = [...spellings].filter((form) => vocabulary.includes(form.replace(ENDING, "")));
    phrases = phrases.flatMap((start) => used.map((form) => `${start} ${form}`.trim()));
    phrases = phrases.slice(0, MOST_PHRASINGS);
  }
  return phrases.filter(Boolean);
}

/**
 * The same for "Mini-batches" and "minibatch", and for "optimiser" and "optimizer".
 * @param {string} text
 */
export function termKey(text) {
  const joined = wordsOf(text).join("").replaceAll("z", "s");
  return joined.replace(/(?<=ch|ss|x|bias)es$|(?<!s|bia)s$/, "");
}
