// Ranks pages for a query, loading only the pieces of the index that it needs.
"use strict";

/**
 * The build describes these files in src/site/search/. `texts` and `links` are strings of digits: the number of pages
 * in each file of texts, and how much each page is linked to.
 * @typedef {[first: string, bytes: number][]} ShardList
 * @typedef {{version: string, pages: number, shards: ShardList, texts: string, links: string, lengths: number[]}} Manifest
 * @typedef {[term: string, postings: number[]][]} Shard
 * @typedef {[id: string, heading: string, text: string]} Section
 * @typedef {[url: string, title: string, trail: string[], sections: Section[]]} PageText
 */

/**
 * @typedef {{term: string, closeness: number}} Spelling
 * @typedef {{page: number, score: number, words: number, respelt: Map<string, string>}} Match
 */

/* exported searchIndex */
const searchIndex = (() => {
  /** A query loads no more shards than this. Words left over still count once a page's text is at hand. */
  const SHARD_BUDGET_BYTES = 200_000;
  const MOST_WORDS = 32;
  /** A longer query was pasted and not typed. Its unknown words are names and ids, and no misspellings. */
  const MOST_TYPED_WORDS = 6;
  const LONGEST_TERM_BYTES = 40;
  const WEIGHTS = 32;
  const SMALL_WORDS = /^(a|an|and|as|at|by|for|from|in|is|no|not|of|on|or|out|the|to|too|with)$/;
  const WORD = "[\\u3040-\\u9fff]|(?:(?![\\u3040-\\u9fff])[\\p{Alphabetic}\\p{N}])+";
  const COMPOUND = `-{0,2}(?:${WORD})(?:[-_./+](?:${WORD}))*`;

  /** @type {Map<string, unknown>} */
  const files = new Map();
  Object.assign(window, { runbookSearchData: files.set.bind(files) });

  /**
   * @param {string} name
   * @param {string | number} version keeps a cached file of an earlier build from being mixed in
   */
  async function load(name, version) {
    await runbook.run(`assets/search/${name}?${version}`);
    return files.get(name);
  }

  const opened = Date.now();
  const manifest = () => /** @type {Promise<Manifest>} */ (load("index.js", opened));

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
   * The words of a text in their order, without the numbers, which differ each time that a message is printed.
   * @param {string} text
   */
  const steadyWords = (text) =>
    (text.toLowerCase().match(new RegExp(WORD, "gu")) ?? []).filter((word) => !isNumber(word));

  /** @param {string} term */
  const isNumber = (term) => term.replace(/\D/g, "").length * 2 > [...term].length;

  /**
   * "quotas" is also looked up as "quota".
   * @param {string} term
   */
  const singular = (term) => term.replace(/^([a-z]{2,}[^su\W])s$/, "$1");

  /**
   * The shard that would hold `term`, and the next if it holds longer terms that start so.
   * @param {Manifest} index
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
   * The entries of the shards that `terms` need, and the terms that fitted into the budget.
   * @param {Manifest} index
   * @param {string[]} terms those that come first get the budget first
   */
  async function lookUp(index, terms) {
    /** @type {Set<number>} */
    const wanted = new Set();
    const fitted = terms.filter((term) => {
      const shards = new Set([...wanted, ...shardsFor(index, singular(term)), ...shardsFor(index, term)]);
      const bytes = [...shards].reduce((sum, at) => sum + index.shards[at][1], 0);
      const fits = wanted.size === 0 || bytes <= SHARD_BUDGET_BYTES;
      if (fits) shards.forEach((at) => wanted.add(at));
      return fits;
    });
    const loaded = await Promise.all([...wanted].map((at) => load(`terms/${at}.js`, index.version)));
    return { fitted, entries: /** @type {Shard[]} */ (loaded).flat() };
  }

  /**
   * The known terms that `term` stands for as it was typed: itself, its singular, and longer terms that start with it.
   * @param {string} term
   * @param {Map<string, number[]>} known
   * @returns {Spelling[]}
   */
  function completions(term, known) {
    const stem = singular(term);
    const closeness = (/** @type {string} */ other) =>
      other === term ? 1 : other === stem ? 0.8 : 0.3 + (0.4 * term.length) / other.length;
    const terms = [...known.keys()].filter((other) => other === stem || other.startsWith(term));
    return terms.map((other) => ({ term: other, closeness: closeness(other) }));
  }

  /**
   * The words that `word` may be a misspelling of. A word that the site has is taken as it is.
   * @param {Manifest} index
   * @param {string} word
   * @param {Map<string, number[]>} known
   * @returns {Promise<Spelling[]>}
   */
  async function corrections(index, word, known) {
    const length = [...word].length;
    if (length < 3 || isNumber(word) || known.has(word)) return [];
    // The start of a common word is still being typed. The start of a rare one may well be a slip.
    const started = completions(word, known).flatMap(({ term }) => known.get(term) ?? []).length;
    if (started > 2) return [];
    const limit = started > 0 ? 1 : 2;
    const lengths = index.lengths.filter((other) => Math.abs(other - length) <= limit);
    const loading = Promise.all(lengths.map((other) => load(`words/${other}.js`, index.version)));
    const [lists] = await Promise.all([loading, runbook.load("search-spelling")]);
    // The lists of a very large site lack its rarest words, but the shards at hand have those that start alike.
    const nearby = [...known.keys()].filter((term) => term[0] === word[0] && !/[-_./+]/.test(term)).join(" ");
    const found = searchSpelling.corrections(word, limit, [.../** @type {WordLists[]} */ (lists), ["", "", nearby]]);
    return found.filter(({ term }) => !term.startsWith(word) && term !== singular(word));
  }

  /**
   * Each page's score for one term of a query, and the spelling that earned it. The score is high where the term is
   * prominent on the page, rare on the site, and there as it was typed.
   * @param {Manifest} index
   * @param {Spelling[]} spellings
   * @param {Map<string, number[]>} known
   * @param {number} topicality how much prominence counts, from 0 to 1
   */
  function scoresFor(index, spellings, known, topicality) {
    /** @type {Map<number, {weight: number, spelling: Spelling}>} */
    const best = new Map();
    for (const spelling of spellings) {
      let page = 0;
      for (const posting of known.get(spelling.term) ?? []) {
        page += Math.floor(posting / WEIGHTS);
        // Of the pages that say much about a term, the one that others link to is likely to explain it.
        const prominence = posting % WEIGHTS;
        const linked = (Math.min(prominence, 10) * Number(index.links[page])) / 14;
        const weight = spelling.closeness * (4 + topicality * (prominence + linked));
        if (weight > (best.get(page)?.weight ?? 0)) best.set(page, { weight, spelling });
      }
    }
    const rarity = Math.log(1 + index.pages / best.size);
    return [...best].map(([page, { weight, spelling }]) => ({ page, score: weight * rarity, spelling }));
  }

  /**
   * `text` with its misspelt words replaced.
   * @param {string} text
   * @param {Map<string, string>} respelt
   */
  const respell = (text, respelt) =>
    text.replace(new RegExp(WORD, "gu"), (word) => respelt.get(word.toLowerCase()) ?? word);

  /**
   * The spellings to look for, for each term of `query`, and the postings of them all.
   * @param {Manifest} index
   * @param {string} query
   */
  async function spellingsOf(index, query) {
    const { words, compounds } = parse(query);
    const isPasted = words.length > MOST_TYPED_WORDS;
    // Long terms tell pages apart best, so they get the budget first.
    const { fitted, entries } = await lookUp(
      index,
      [...compounds, ...words].sort((a, b) => Number(isNumber(a)) - Number(isNumber(b)) || b.length - a.length),
    );
    const known = new Map(entries);
    const typed = isPasted ? [] : words.filter((word) => fitted.includes(word));
    const found = await Promise.all(typed.map((word) => corrections(index, word, known)));
    const corrected = new Map(typed.map((word, at) => [word, found[at]]));
    // A compound such as `--cpus-per-tsak` is looked up with the likeliest spelling of each of its words.
    const likeliest = new Map(typed.map((word, at) => [word, found[at][0]?.term ?? word]));
    for (const compound of compounds) {
      const term = respell(compound, likeliest);
      if (term !== compound) corrected.set(compound, [{ term, closeness: 0.6 }]);
    }
    const terms = fitted.map((term) => ({
      term,
      asTyped: completions(term, known).filter((spelling) => !isPasted || spelling.closeness >= 0.8),
      others: corrected.get(term) ?? [],
    }));
    const others = terms.flatMap(({ others }) => others).sort((a, b) => b.closeness - a.closeness);
    const more = await lookUp(
      index,
      others.map(({ term }) => term),
    );
    return { terms, isPasted, known: new Map([...entries, ...more.entries]) };
  }

  /**
   * The best pages first. A pasted message has ids and names that no page has, so a page need not hold every word.
   * @param {string} query
   * @returns {Promise<Match[]>}
   */
  async function rank(query) {
    const index = await manifest();
    const { terms, isPasted, known } = await spellingsOf(index, query);
    /** @type {Map<number, Match>} */
    const matches = new Map();
    for (const { term, asTyped, others } of terms) {
      // The page that quotes a message is seldom about its words, and no page is about "of".
      const topicality = isPasted ? 0.05 : terms.length > 1 && SMALL_WORDS.test(term) ? 0 : 1;
      for (const { page, score, spelling } of scoresFor(index, [...asTyped, ...others], known, topicality)) {
        const match = matches.get(page) ?? { page, score: 0, words: 0, respelt: new Map() };
        if (others.includes(spelling)) match.respelt.set(term, spelling.term);
        // A pasted number is mostly a time or an id, which a page has only by chance.
        const share = isPasted && isNumber(term) ? 0.1 : 1;
        matches.set(page, { ...match, score: match.score + share * score, words: match.words + share });
      }
    }
    const most = [...matches.values()].reduce((most, match) => Math.max(most, match.words), 0);
    const enough = Math.ceil(isPasted ? Math.max(most * 0.4, 1) : Math.max(most * 0.6, terms.length * 0.34));
    return [...matches.values()]
      .filter((match) => match.words >= enough)
      .map((match) => ({ ...match, score: match.score * (match.words / most) ** (isPasted ? 1 : 4) }))
      .sort((a, b) => b.score - a.score || a.page - b.page);
  }

  /**
   * A page's text, and the size of the file that holds it together with the texts of its neighbours.
   * @param {number} page
   */
  async function text(page) {
    const { texts, version } = await manifest();
    let [file, first] = [0, 0];
    while (first + Number(texts[file]) <= page) first += Number(texts[file++]);
    const pages = /** @type {PageText[]} */ (await load(`texts/${file}.js`, version));
    return { text: pages[page - first], bytes: JSON.stringify(pages).length };
  }

  return { parse, rank, respell, singular, steadyWords, text };
})();
