// Finds the words of the site that a misspelt word may stand for. It is loaded when a query first needs it.
"use strict";

/**
 * The site's words of one length, in three lists: those in a title, those in a heading, and the rest.
 * Each list is one string with spaces between the words, and has the most common word first.
 * @typedef {[titles: string, headings: string, others: string]} WordLists
 */

/* exported searchSpelling */
const searchSpelling = (() => {
  /** Each correction costs one more file of the index. */
  const MOST_CORRECTIONS = 6;
  /** Swapping two letters is the most common slip, so it counts as a little less than another edit. */
  const SWAP = 0.8;

  /**
   * How many insertions, deletions, replacements and swaps turn one word into the other (Damerau-Levenshtein).
   * @param {string[]} typed
   * @param {string[]} known
   * @param {number} limit past this, the exact number does not matter
   */
  function distance(typed, known, limit) {
    // Each letter that the other word lacks takes an edit, which rules out most words at once.
    if (typed.filter((letter) => !known.includes(letter)).length > limit) return Infinity;
    const rows = [Array.from({ length: known.length + 1 }, (_, column) => column)];
    /** The last row in which each letter was typed. @type {Map<string, number>} */
    const lastRow = new Map();
    for (let row = 1; row <= typed.length; row++) {
      const [above, cells] = [rows[row - 1], [row]];
      let lastColumn = 0;
      for (let column = 1; column <= known.length; column++) {
        const isSame = typed[row - 1] === known[column - 1];
        const from = lastRow.get(known[column - 1]) ?? 0;
        const between = row - from - 1 + (column - lastColumn - 1);
        const swapped = from && lastColumn ? rows[from - 1][lastColumn - 1] + SWAP + between : Infinity;
        cells.push(Math.min(above[column] + 1, cells[column - 1] + 1, above[column - 1] + (isSame ? 0 : 1), swapped));
        if (isSame) lastColumn = column;
      }
      rows.push(cells);
      lastRow.set(typed[row - 1], row);
    }
    return rows[typed.length][known.length];
  }

  /**
   * The words within `limit` edits of `word`, the likeliest first. `closeness` is below 1, and scales a page's score.
   * @param {string} word
   * @param {number} limit
   * @param {WordLists[]} lists
   */
  function corrections(word, limit, lists) {
    const letters = [...word];
    const near = lists
      .flatMap((ofLength) => ofLength.map((words, tier) => ({ words, tier })))
      .flatMap(({ words, tier }) =>
        (words ? words.split(" ") : []).flatMap((term, place) => {
          const edits = distance(letters, [...term], limit);
          // People seldom get the first letter wrong.
          const cost = edits + (term[0] === word[0] ? 0 : 0.3);
          return edits <= limit ? [{ term, edits, cost, tier, place }] : [];
        }),
      );
    const bestTierAtOne = Math.min(...near.filter(({ edits }) => edits <= 1).map(({ tier }) => tier));
    // Many words lie two edits away. One counts if it is in a title, or is more prominent than all at one edit. Two
    // edits turn three letters into almost anything, so those are taken only for a title's word with two letters missing.
    const isLikely = (/** @type {(typeof near)[0]} */ { term, edits, tier }) =>
      edits <= 1 || (letters.length === 3 ? tier === 0 && term.length === 5 : tier === 0 || tier < bestTierAtOne);
    return near
      .filter((found) => isLikely(found) && found === near.find(({ term }) => term === found.term))
      .sort((a, b) => a.cost + 0.6 * a.tier - (b.cost + 0.6 * b.tier) || a.place - b.place)
      .slice(0, MOST_CORRECTIONS)
      .map(({ term, cost }) => ({ term, closeness: 0.6 ** cost }));
  }

  return { corrections };
})();
