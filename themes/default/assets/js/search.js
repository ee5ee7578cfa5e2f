// The search box: results as the reader types, each with the passage that matched.
"use strict";

(() => {
  const { element } = runbook;
  const dialog = /** @type {HTMLDialogElement | null} */ (document.querySelector("dialog.search-dialog"));
  const input = dialog?.querySelector("input");
  const list = dialog?.querySelector("[role=listbox]");
  const status = dialog?.querySelector("[role=status]");
  if (new URLSearchParams(location.search).has("h")) runbook.load("search-landing");
  if (!dialog || !input || !list || !status) return;

  const RESULTS_AT_ONCE = 8;
  /** The index knows no order of words. So for a phrase more pages are read, until some have all of it. */
  const MOST_READ_FOR_A_PHRASE = 40;
  const TEXT_BUDGET_BYTES = 250_000;
  const EXCERPT_LENGTH = 190;

  /** The query on show, and its matches that are not listed yet. Replaced, never reused, by the next query. */
  let search = { query: "", waiting: /** @type {Match[]} */ ([]), isLoading: false };

  /** @param {string} text */
  const squeeze = (text) => text.replace(/\s+/g, " ").trim();

  /**
   * The section that fits the query best, and where in its text the passage starts.
   * @param {Section[]} sections
   * @param {string} query
   */
  function bestSection(sections, query) {
    const scored = sections.map(([id, heading, raw]) => {
      const text = squeeze(raw);
      const [inHeading, inText] = [heading, text].map((part) => searchPassage.best(part, query));
      return {
        id,
        heading,
        text,
        at: inText.matches[0]?.index ?? 0,
        isExact: inHeading.isExact || inText.isExact,
        fit: Math.max(inHeading.score, inText.score),
        isInText: inText.score > inHeading.score,
        score: inText.score + 2 * inHeading.score,
      };
    });
    return scored.sort((a, b) => b.fit - a.fit || b.score - a.score).at(0);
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
   * @param {string} typed
   */
  async function result({ page, score, respelt }, typed) {
    const query = searchIndex.respell(typed, respelt);
    const [{ text: pageText, bytes }] = await Promise.all([searchIndex.text(page), runbook.load("search-passage")]);
    const [url, title, trail, sections] = pageText;
    // A page whose title is the query is opened at its top.
    const isTitle = searchPassage.best(title, query).isExact;
    const best = bestSection(isTitle ? sections.slice(0, 1) : sections, query);
    const { id = "", heading = "", text = "", at = 0, fit = 0, isInText = false } = best ?? {};
    const isExact = isTitle || Boolean(best?.isExact);
    const isSection = id && heading !== title && heading !== sections[0][1];
    // Of a very long page only the start is at hand, so words that are not there are looked for on the page itself.
    const words = !isTitle && (isInText || fit === 0) ? `?${new URLSearchParams({ h: query })}` : "";
    const href = runbook.root + url + words + (isSection ? `#${id}` : "");
    const link = element(
      "a",
      { href, id: `search-result-${page}`, role: "option", tabIndex: -1 },
      element("small", {}, [...trail, ...(isSection ? [title] : [])].join(" › ")),
      element("strong", {}, ...searchPassage.marked(isSection ? heading : title, query, isExact)),
      element("span", {}, ...searchPassage.marked(excerpt(text, at), query, isExact)),
    );
    const { found, all } = searchPassage.phrases(
      [title, ...sections.flatMap(([, ...parts]) => parts)].join(" "),
      query,
    );
    // Two words may be neighbours by chance. Each further one makes it much likelier that the page quotes the query.
    const gain = (isExact ? 2 : 1) * 2 ** Math.max(0, found - 1);
    return { link, query, score: score * gain, bytes, lacksPhrase: all > 1 && found < all };
  }

  /** @param {typeof search} mine */
  async function nextResults(mine) {
    mine.isLoading = true;
    /** @type {Awaited<ReturnType<typeof result>>[]} */
    const results = [];
    let bytes = 0;
    while (
      mine.waiting.length > 0 &&
      results.length < (results.every((one) => one.lacksPhrase) ? MOST_READ_FOR_A_PHRASE : RESULTS_AT_ONCE) &&
      bytes < TEXT_BUDGET_BYTES &&
      mine === search
    ) {
      const some = await Promise.all(mine.waiting.splice(0, 4).map((match) => result(match, mine.query)));
      results.push(...some);
      bytes += some.reduce((sum, one) => sum + one.bytes, 0);
    }
    mine.isLoading = false;
    return results.sort((a, b) => b.score - a.score);
  }

  /** @param {Element | null | undefined} option */
  const select = (option) => {
    list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    option?.setAttribute("aria-selected", "true");
    option?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", option?.id ?? "");
    input.setAttribute("aria-expanded", String(Boolean(option)));
  };

  /** Shows the results for what the field holds now, unless a newer query overtakes it. */
  const run = async () => {
    const mine = (search = {
      query: squeeze(input.value).slice(0, 500),
      waiting: /** @type {Match[]} */ ([]),
      isLoading: false,
    });
    try {
      mine.waiting = mine.query ? await searchIndex.rank(mine.query) : [];
      const count = mine.waiting.length;
      const results = await nextResults(mine);
      if (mine !== search) return;
      list.replaceChildren(...results.map(({ link }) => link));
      const respelt = results[0] && results[0].query !== mine.query ? ` for “${results[0].query}”` : "";
      status.textContent = mine.query && `${count || "No"} ${count === 1 ? "page" : "pages"} found${respelt}`;
    } catch {
      if (mine !== search) return;
      list.replaceChildren();
      status.textContent = "The search index could not be loaded.";
    }
    select(list.firstElementChild);
  };

  /** The timer of a query that is typed but not yet started, or 0. */
  let typing = 0;
  /** Settles when the last query that was started is on show. */
  let shown = Promise.resolve();
  const start = () => {
    clearTimeout(typing);
    typing = 0;
    shown = run();
  };

  /**
   * Moves the selection or follows it. A key may come before the results of what was typed, so it waits for them.
   * @param {string} key
   */
  const press = async (key) => {
    if (typing) start();
    const awaited = shown;
    await awaited;
    if (typing || awaited !== shown || !dialog.open) return;
    const selected = /** @type {HTMLElement | null} */ (list.querySelector("[aria-selected]"));
    if (key === "Enter") selected?.click();
    else select((key === "ArrowDown" ? selected?.nextElementSibling : selected?.previousElementSibling) ?? selected);
  };

  const open = () => {
    if (!dialog.open) dialog.showModal();
    input.select();
  };

  input.addEventListener("input", () => {
    // Keys in quick succession are one query, and load one set of results.
    clearTimeout(typing);
    typing = setTimeout(start, 70);
  });
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || !["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return;
    event.preventDefault();
    press(event.key);
  });
  list.addEventListener("scroll", async () => {
    const mine = search;
    if (mine.isLoading || list.scrollHeight - list.scrollTop - list.clientHeight > 200) return;
    const results = await nextResults(mine).catch(() => []);
    if (mine === search) list.append(...results.map(({ link }) => link));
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
    start();
  }
})();
