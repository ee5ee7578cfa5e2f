// The search box: results as the reader types, each with the passage that matched.
"use strict";

(() => {
  const { element } = runbook;
  const dialog = /** @type {HTMLDialogElement | null} */ (document.querySelector("dialog.search-dialog"));
  const input = dialog?.querySelector("input");
  const list = dialog?.querySelector("[role=listbox]");
  const status = dialog?.querySelector("[role=status]");
  if (!dialog || !input || !list || !status) return;

  const RESULTS_AT_ONCE = 8;
  const TEXT_BUDGET_BYTES = 150_000;
  const EXCERPT_LENGTH = 190;

  /** The query on show, and its matches that are not listed yet. Replaced, never reused, by the next query. */
  let search = { query: "", waiting: /** @type {Match[]} */ ([]), isLoading: false };

  /** @param {string} text */
  const squeeze = (text) => text.replace(/\s+/g, " ").trim();

  /**
   * Matches the query as typed, and with `terms` any of its terms too, where a word starts.
   * @param {string} query
   * @param {boolean} terms
   */
  function finder(query, terms) {
    const { words, compounds } = searchIndex.parse(query);
    const parts = terms
      ? [...compounds, ...words, ...words.map(searchIndex.singular)].sort((a, b) => b.length - a.length)
      : [];
    return new RegExp(`(?<![a-z0-9])(${[query, ...parts].map(runbook.literal).join("|")})`, "gi");
  }

  /**
   * The section that holds most of the query, and where in its text the longest match starts.
   * @param {Section[]} sections
   * @param {string} query
   */
  function bestPassage(sections, query) {
    const pattern = finder(query, true);
    const passages = sections.map(([id, heading, raw]) => {
      const text = squeeze(raw);
      const inText = [...text.matchAll(pattern)].sort((a, b) => b[0].length - a[0].length);
      const inHeading = [...(heading.match(pattern) ?? [])];
      const found = new Set([...inText.map(([match]) => match), ...inHeading].map((match) => match.toLowerCase()));
      const isExact = found.has(query.toLowerCase());
      const score = (isExact ? 3 * query.length : [...found].join("").length) + 2 * inHeading.join("").length;
      return { id, heading, text, at: inText[0]?.index ?? 0, isExact, score };
    });
    return passages.sort((a, b) => b.score - a.score).at(0);
  }

  /**
   * Whole words from a little before `at`.
   * @param {string} text
   * @param {number} at
   */
  function excerpt(text, at) {
    const before = text.slice(Math.max(0, at - 50), at);
    const after = text.slice(at, at + EXCERPT_LENGTH - before.length);
    return (
      (before.length < at ? `… ${before.replace(/^\S*\s/, "")}` : before) +
      (at + after.length < text.length ? `${after.replace(/\s\S*$/, "")} …` : after)
    );
  }

  /**
   * @param {Match} match
   * @param {string} query
   */
  async function result({ page, score }, query) {
    const [url, title, trail, sections] = await searchIndex.text(page);
    const { id = "", heading = "", text = "", at = 0, isExact = false } = bestPassage(sections, query) ?? {};
    const marked = (/** @type {string} */ text) =>
      text.split(finder(query, !isExact)).map((part, at) => (at % 2 ? element("mark", {}, part) : part));
    const isSection = id && heading !== title && heading !== sections[0][1];
    const href = runbook.root + url + (isSection ? `#${id}` : "");
    const link = element(
      "a",
      { href, id: `search-result-${page}`, role: "option", tabIndex: -1 },
      element("small", {}, [...trail, ...(isSection ? [title] : [])].join(" › ")),
      element("strong", {}, ...marked(isSection ? heading : title)),
      element("span", {}, ...marked(excerpt(text, at))),
    );
    return { link, score: score * (isExact ? 2 : 1), bytes: sections.flat().join("").length };
  }

  /** @param {typeof search} mine */
  async function nextResults(mine) {
    mine.isLoading = true;
    const results = [];
    let bytes = 0;
    while (
      mine.waiting.length > 0 &&
      results.length < RESULTS_AT_ONCE &&
      bytes < TEXT_BUDGET_BYTES &&
      mine === search
    ) {
      const some = await Promise.all(mine.waiting.splice(0, 4).map((match) => result(match, mine.query)));
      results.push(...some);
      bytes += some.reduce((sum, one) => sum + one.bytes, 0);
    }
    mine.isLoading = false;
    return results.sort((a, b) => b.score - a.score).map(({ link }) => link);
  }

  /** @param {Element | null | undefined} option */
  const select = (option) => {
    list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    option?.setAttribute("aria-selected", "true");
    option?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", option?.id ?? "");
    input.setAttribute("aria-expanded", String(Boolean(option)));
  };

  const run = async () => {
    const mine = (search = {
      query: squeeze(input.value).slice(0, 500),
      waiting: /** @type {Match[]} */ ([]),
      isLoading: false,
    });
    try {
      mine.waiting = mine.query ? await searchIndex.rank(mine.query) : [];
      const count = mine.waiting.length;
      const links = await nextResults(mine);
      if (mine !== search) return;
      list.replaceChildren(...links);
      select(links[0]);
      status.textContent = mine.query && `${count || "No"} ${count === 1 ? "page" : "pages"} found`;
    } catch {
      status.textContent = "The search index could not be loaded.";
    }
  };

  const open = () => {
    if (!dialog.open) dialog.showModal();
    input.select();
  };

  let typing = 0;
  input.addEventListener("input", () => {
    // Keys in quick succession are one query, and load one set of results.
    clearTimeout(typing);
    typing = setTimeout(run, 70);
  });
  input.addEventListener("keydown", (event) => {
    const selected = /** @type {HTMLElement | null} */ (list.querySelector("[aria-selected]"));
    if (event.key === "ArrowDown") select(selected?.nextElementSibling ?? selected);
    else if (event.key === "ArrowUp") select(selected?.previousElementSibling ?? selected);
    else if (event.key === "Enter" && !event.isComposing) selected?.click();
    else return;
    event.preventDefault();
  });
  list.addEventListener("scroll", async () => {
    const mine = search;
    if (mine.isLoading || list.scrollHeight - list.scrollTop - list.clientHeight > 200) return;
    const links = await nextResults(mine).catch(() => []);
    if (mine === search) list.append(...links);
  });
  dialog.addEventListener("click", ({ target }) => {
    if (target === dialog || (target instanceof Element && target.closest("a, button"))) dialog.close();
  });
  document.querySelector(".search-open")?.addEventListener("click", open);
  document.addEventListener("keydown", (event) => {
    const isTyping =
      event.target instanceof Element && event.target.matches("input:not([type=radio]), textarea, select");
    if (event.ctrlKey || event.metaKey ? event.key === "k" : event.key === "/" && !isTyping) {
      event.preventDefault();
      open();
    }
  });

  const linked = new URLSearchParams(location.search).get("q");
  if (linked) {
    input.value = linked;
    open();
    run();
  }
})();
