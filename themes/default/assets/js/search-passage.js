// Finds the place in a text that fits a query best. Results quote that place, and a followed result scrolls to it.
"use strict";

/* exported searchPassage */
const searchPassage = (() => {
  /**
   * A pattern for the whole query or any of its terms, at the start of a word. The whole query is group 2.
   * @param {string} query
   */
  function pattern(query) {
    const { words, compounds } = searchIndex.parse(query);
    const terms = [...compounds, ...words, ...words.map(searchIndex.singular)].sort((a, b) => b.length - a.length);
    // In a sentence, a word such as "a" or "no" would otherwise match the start of many others.
    const ending = (/** @type {string} */ term) => (terms.length > 2 && /^\w\w?$/.test(term) ? "\\b" : "");
    const whole = runbook.literal(query).replaceAll(" ", "\\s+");
    const parts = terms.map((term) => `|${runbook.literal(term)}${ending(term)}`).join("");
    return new RegExp(`(?<![a-z0-9])((${whole})${parts})`, "gi");
  }

  /**
   * The whole query if `text` has it, and otherwise the stretch in which most of its words stand close together.
   * @param {string} text
   * @param {string} query
   * @returns {{matches: RegExpExecArray[], isExact: boolean, score: number}}
   */
  function best(text, query) {
    const all = [...text.matchAll(pattern(query))];
    const exact = all.find((match) => match[2]);
    if (exact) return { matches: [exact], isExact: true, score: 3 * query.length };

    const reach = 2 * query.length + 30;
    let [start, end, score] = [0, 0, 0];
    for (let first = 0; first < all.length; first++) {
      const seen = new Set();
      let [last, length] = [first, 0];
      for (let next = first; next < all.length && all[next].index <= all[first].index + reach; next++) {
        const term = all[next][0].toLowerCase();
        if (!seen.has(term)) [last, length] = [next, length + term.length];
        seen.add(term);
      }
      // A later start with the same score inside the best stretch only drops a stray word from its front.
      if (length > score || (length === score && last < end)) [start, end, score] = [first, last + 1, length];
    }
    return { matches: all.slice(start, end), isExact: false, score };
  }

  /**
   * `text` with a `<mark>` around each match. With `isExact`, only the whole query is marked.
   * @param {string} text
   * @param {string} query
   * @param {boolean} isExact
   */
  function marked(text, query, isExact) {
    const parts = [];
    let copied = 0;
    for (const match of text.matchAll(pattern(query))) {
      if (isExact && !match[2]) continue;
      parts.push(text.slice(copied, match.index), runbook.element("mark", {}, match[0]));
      copied = match.index + match[0].length;
    }
    return [...parts, text.slice(copied)];
  }

  /**
   * How many of the query's pairs of neighbouring words stand together in one stretch of `text`, and how many it has.
   * @param {string} text
   * @param {string} query
   */
  function phrases(text, query) {
    const pairs = (/** @type {string[]} */ words) => words.slice(1).map((word, at) => `${words[at]} ${word}`);
    const wanted = new Set(pairs(searchIndex.steadyWords(query)));
    const hits = pairs(searchIndex.steadyWords(text)).flatMap((pair, at) => (wanted.has(pair) ? [{ pair, at }] : []));
    const near = (/** @type {number} */ first) =>
      hits.slice(first, first + 2 * wanted.size).filter(({ at }) => at < hits[first].at + wanted.size + 8);
    const counts = hits.map((_, first) => new Set(near(first).map(({ pair }) => pair)).size);
    return { found: counts.reduce((most, count) => Math.max(most, count), 0), all: wanted.size };
  }

  return { best, marked, phrases };
})();
