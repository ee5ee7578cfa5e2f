// Ranks pages for a query, loading only the pieces of the index that it needs.
"use strict";

/**
 * @typedef {{version: string, pages: number, shards: [first: string, bytes: number][]}} ShardList
 * @typedef {[term: string, postings: number[]][]} Shard
 * @typedef {[id: string, heading: string, text: string]} Section
 * @typedef {[url: string, title: string, trail: string[], sections: Section[]]} PageText
 * @typedef {{page: number, score: number, words: number}} Match
 */

/* exported searchIndex */
const searchIndex = (() => {
  /** A query loads no more shards than this. Words left over still count once a page's text is at hand. */
  const SHARD_BUDGET_BYTES = 200_000;
  const MOST_WORDS = 32;
  const LONGEST_TERM_BYTES = 40;
  const WEIGHTS = 32;
  const WORD = "[\\u3040-\\u9fff]|(?:(?![\\u3040-\\u9fff])[\\p{Alphabetic}\\p{N}])+";
  const COMPOUND = `-{0,2}(?:${WORD})(?:[-_./+](?:${WORD}))*`;

  /** @type {Map<string, Promise<unknown>>} */
  const files = new Map();
  /** @type {Map<string, (data: unknown) => void>} */
  const awaited = new Map();
  Object.assign(window, {
    runbookSearchData: (/** @type {string} */ name, /** @type {unknown} */ data) => awaited.get(name)?.(data),
  });

  /**
   * @param {string} name
   * @param {string | number} version keeps a cached file of an earlier build from being mixed in
   */
  function load(name, version) {
    const file =
      files.get(name) ??
      new Promise((resolve, reject) => {
        awaited.set(name, resolve);
        const script = runbook.element("script", { src: `${runbook.root}assets/search/${name}?${version}` });
        script.onerror = () => {
          files.delete(name);
          reject(new Error(`cannot load ${name}`));
        };
        document.head.append(script);
      });
    files.set(name, file);
    return file;
  }

  const shardList = () => /** @type {Promise<ShardList>} */ (load("index.js", Date.now()));

  /**
   * The words of a query, and its compounds (`--gres`, `cuda/13.0`), cut as the index cuts text.
   * @param {string} query
   */
  function parse(query) {
    const clip = (/** @type {string} */ term) =>
      term.slice(0, new TextEncoder().encodeInto(term, new Uint8Array(LONGEST_TERM_BYTES)).read);
    const found = (/** @type {string} */ pattern) =>
      [...new Set(query.toLowerCase().match(new RegExp(pattern, "gu"))?.map(clip))].slice(0, MOST_WORDS);
    const words = found(WORD);
    return { words, compounds: found(COMPOUND).filter((term) => !words.includes(term)) };
  }

  /**
   * "quotas" is also looked up as "quota".
   * @param {string} term
   */
  const singular = (term) => term.replace(/^([a-z]{2,}[^su\W])s$/, "$1");

  /**
   * The shard that would hold `term`, and the next if it holds longer terms that start so.
   * @param {ShardList} list
   * @param {string} term
   */
  function shardsFor({ shards }, term) {
    const first = Math.max(
      0,
      shards.findLastIndex(([start]) => start <= term),
    );
    return [first, first + 1].filter(
      (at) => shards[at] && (at === first || (term.length > 2 && shards[at][0].startsWith(term))),
    );
  }

  /**
   * Each page's score for one term: high where the term is prominent, rare on the site, and there in full.
   * @param {string} term
   * @param {Shard} entries
   * @param {number} pages
   */
  function scoresFor(term, entries, pages) {
    /** @type {Map<number, number>} */
    const weights = new Map();
    const stem = singular(term);
    for (const [known, postings] of entries) {
      if (known !== stem && !known.startsWith(term)) continue;
      const closeness = known === term ? 1 : known === stem ? 0.8 : 0.3 + (0.4 * term.length) / known.length;
      let page = 0;
      for (const posting of postings) {
        page += Math.floor(posting / WEIGHTS);
        weights.set(page, Math.max(weights.get(page) ?? 0, closeness * (4 + (posting % WEIGHTS))));
      }
    }
    const rarity = Math.log(1 + pages / weights.size);
    return [...weights].map(([page, weight]) => ({ page, score: weight * rarity }));
  }

  /**
   * The best pages first. A pasted message has ids and names that no page has, so a page need not hold every word.
   * @param {string} query
   * @returns {Promise<Match[]>}
   */
  async function rank(query) {
    const list = await shardList();
    const { words, compounds } = parse(query);
    /** @type {Set<number>} */
    const wanted = new Set();
    // Long terms tell pages apart best, so they get the budget first.
    const terms = [...compounds, ...words]
      .sort((a, b) => b.length - a.length)
      .filter((term) => {
        const shards = new Set([...wanted, ...shardsFor(list, singular(term)), ...shardsFor(list, term)]);
        const fits =
          wanted.size === 0 || [...shards].reduce((sum, at) => sum + list.shards[at][1], 0) <= SHARD_BUDGET_BYTES;
        if (fits) shards.forEach((at) => wanted.add(at));
        return fits;
      });
    const loaded = await Promise.all([...wanted].map((at) => load(`terms/${at}.js`, list.version)));
    const entries = /** @type {Shard[]} */ (loaded).flat();

    /** @type {Map<number, Match>} */
    const matches = new Map();
    for (const term of terms) {
      for (const { page, score } of scoresFor(term, entries, list.pages)) {
        const match = matches.get(page) ?? { page, score: 0, words: 0 };
        matches.set(page, { page, score: match.score + score, words: match.words + 1 });
      }
    }
    const most = [...matches.values()].reduce((most, match) => Math.max(most, match.words), 0);
    const enough = Math.ceil(Math.max(most * 0.6, terms.length * 0.34));
    return [...matches.values()]
      .filter((match) => match.words >= enough)
      .map((match) => ({ ...match, score: match.score * (match.words / most) ** 4 }))
      .sort((a, b) => b.score - a.score || a.page - b.page);
  }

  /** @param {number} page */
  async function text(page) {
    return /** @type {Promise<PageText>} */ (load(`pages/${page}.js`, (await shardList()).version));
  }

  return { parse, rank, singular, text };
})();
