// A list of software: a filter for its rows, and for each version the line that loads it.
"use strict";

(() => {
  const { element } = runbook;
  /** A browser takes seconds to lay out thousands of rows, so no more than this many are shown unasked. */
  const MOST_SHOWN = 100;
  /** A shorter list needs no filter. */
  const FEWEST_FILTERED = 8;

  /**
   * @typedef {{default: string, ways: Map<string, string[]>}} Package A way is what to load first, as one string.
   * @typedef {Map<string, Map<string, Package>>} Clusters
   * @typedef {[string, [string, string, [string, string[]][]][]][]} Data
   * @typedef {{row: HTMLTableRowElement, name: string, key: string, text: string, isOffered: boolean}} Entry
   */

  /** @type {Promise<Clusters> | undefined} */
  let loading;

  /**
   * What each cluster has. That file lies beside the feed.
   * @param {HTMLAnchorElement} feed
   */
  async function load(feed) {
    /** @type {Data} */
    const data = await runbook.data(feed.href.replace(/xml$/, "js"), "clusters");
    const read = (/** @type {Data[0][1]} */ packages) =>
      new Map(packages.map(([name, version, ways]) => [name, { default: version, ways: new Map(ways) }]));
    return new Map(data.map(([cluster, packages]) => [cluster, read(packages)]));
  }

  /** @param {string} line */
  function lineToCopy(line) {
    const button = element("button", { type: "button", ariaLive: "polite" }, "Copy");
    button.addEventListener("click", async () => {
      button.textContent = await runbook.copy(line);
      setTimeout(() => (button.textContent = "Copy"), 1600);
    });
    return element("p", {}, button, element("code", {}, line));
  }

  /**
   * The lines for the cluster that the reader has picked, or else for one that has this version.
   * @param {Clusters} clusters
   * @param {string} name
   * @param {string | undefined} version The default, if there is none.
   */
  function linesFor(clusters, name, version) {
    const picked = /** @type {HTMLSelectElement | null} */ (document.querySelector(".cluster-picker select"))?.value;
    const offers = [...clusters].flatMap(([cluster, packages]) => {
      const found = packages.get(name);
      const own = version ?? found?.default ?? "";
      const ways = found?.ways.get(own);
      return ways ? [{ cluster, module: own ? `${name}/${own}` : name, ways: ways.length ? ways : [""] }] : [];
    });
    const { cluster, module, ways } = offers.find((offer) => offer.cluster === picked) ?? offers[0];
    const absence = picked && picked !== cluster && clusters.has(picked) ? `Not on ${picked}. ` : "";
    const place = clusters.size > 1 ? [element("p", {}, `${absence}On ${cluster}:`)] : [];
    return [...place, ...ways.map((way) => lineToCopy(["module load", way, module].filter(Boolean).join(" ")))];
  }

  class List {
    /** @type {Clusters | undefined} */
    clusters;
    /** @type {{button: HTMLElement, row: HTMLElement, fill: () => void} | undefined} */
    opened;

    /**
     * @param {HTMLElement} bar
     * @param {HTMLTableElement} table
     */
    constructor(bar, table) {
      this.table = table;
      this.column = Number(bar.dataset.names);
      this.body = table.tBodies[table.tBodies.length - 1];
      const rows = [...this.body.rows].filter((row) => row.querySelector("td"));
      this.headings = [...this.body.rows].filter((row) => !row.querySelector("td"));
      /** @type {Entry[]} */
      this.entries = rows.map((row) => {
        const cells = [...row.cells].map((cell) => cell.textContent?.trim() ?? "");
        const name = cells[this.column] ?? "";
        return { row, name, key: name.toLowerCase(), text: cells.join(" ").toLowerCase(), isOffered: false };
      });
      this.shown = this.entries;
      this.input = element("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter the software" });
      this.status = element("span", { role: "status" });
      this.more = element("button", { type: "button", hidden: true, onclick: () => this.showAll() }, "Show all");
      table.dataset.software = "";
      if (rows.length >= FEWEST_FILTERED) this.addFilter(bar);
    }

    /** @param {HTMLElement} bar */
    addFilter(bar) {
      const { input } = this;
      Object.assign(input, { spellcheck: false, autocapitalize: "off", oninput: () => this.filter(MOST_SHOWN) });
      bar.prepend(input, this.status, this.more);
      // The site's search may have found a row that would not be among those shown.
      const query = new URLSearchParams(location.search);
      const searched = this.entries.length > MOST_SHOWN ? (query.get("h") ?? query.get("highlight") ?? "") : "";
      input.value = query.get("filter") ?? (this.matching(searched).length ? searched : "");
      this.filter(MOST_SHOWN);
      addEventListener("beforeprint", () => this.filter(Infinity));
    }

    /**
     * The rows that have all the words. Those with one in their name come first, or `R` could never be found.
     * @param {string} query
     */
    matching(query) {
      const words = query
        .toLowerCase()
        .split(/[\s/]+/)
        .filter(Boolean);
      /** @type {Entry[][]} */
      const [named, begun, others] = [[], [], []];
      for (const entry of this.entries) {
        if (!words.every((word) => entry.text.includes(word))) continue;
        if (words.includes(entry.key)) named.push(entry);
        else (words.some((word) => entry.key.startsWith(word)) ? begun : others).push(entry);
      }
      return named.concat(begun, others);
    }

    /** @param {number} most */
    filter(most) {
      const [found, all] = [this.matching(this.input.value), this.entries.length];
      this.close();
      this.shown = found.slice(0, most);
      this.offerLines();
      this.body.replaceChildren(...this.headings, ...this.shown.map(({ row }) => row));
      this.more.hidden = found.length <= most;
      const [count, total] = [found.length, all].map((number) => number.toLocaleString("en"));
      const part = this.more.hidden ? "" : `, the first ${most} shown`;
      this.status.textContent = `${found.length < all ? `${count} of ` : ""}${total} packages${part}`;
    }

    showAll() {
      this.filter(Infinity);
      // The button has gone, and would take the keyboard's place with it.
      this.input.focus({ preventScroll: true });
    }

    /** Makes a button of the name and of each version, in the rows that are shown. */
    offerLines() {
      const { clusters } = this;
      if (!clusters) return;
      for (const entry of this.shown.filter(({ isOffered }) => !isOffered)) {
        entry.isOffered = true;
        const packages = [...clusters.values()].flatMap((packages) => packages.get(entry.name) ?? []);
        for (const code of packages.length ? entry.row.querySelectorAll("code:not(a *)") : []) {
          const text = code.textContent?.trim() ?? "";
          const isName = text === entry.name && entry.row.cells[this.column].contains(code);
          if (!isName && !packages.some(({ ways }) => ways.has(text))) continue;
          const title = `How to load ${entry.name}${isName ? "" : `/${text}`}`;
          const button = element("button", { type: "button", className: "software-version", title });
          button.ariaExpanded = "false";
          button.onclick = () =>
            this.toggle(button, entry, () => linesFor(clusters, entry.name, isName ? undefined : text));
          code.replaceWith(button);
          button.append(code);
        }
      }
    }

    /**
     * @param {HTMLElement} button
     * @param {Entry} entry
     * @param {() => HTMLElement[]} lines
     */
    toggle(button, entry, lines) {
      const wasOpen = this.opened?.button === button;
      this.close();
      if (wasOpen) return;
      const cell = element("td", { colSpan: entry.row.cells.length });
      const row = element("tr", { className: "software-lines" }, cell);
      this.opened = { button, row, fill: () => cell.replaceChildren(element("div", {}, ...lines())) };
      this.opened.fill();
      button.ariaExpanded = "true";
      entry.row.after(row);
      cell.querySelector("button")?.focus();
      row.addEventListener("keydown", ({ key }) => {
        if (key !== "Escape") return;
        this.close();
        button.focus();
      });
    }

    close() {
      this.opened?.row.remove();
      this.opened?.button.setAttribute("aria-expanded", "false");
      this.opened = undefined;
    }
  }

  for (const bar of runbook.all(".software-bar")) {
    const follows = (/** @type {Node} */ node) => bar.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING;
    const [table, feed] = [[...document.querySelectorAll("table")].find(follows), bar.querySelector("a")];
    if (!table?.tBodies.length || "software" in table.dataset || !feed) continue;
    const list = new List(bar, table);
    document.querySelector(".cluster-picker select")?.addEventListener("change", () => list.opened?.fill());
    (loading ??= load(feed)).then((clusters) => {
      list.clusters = clusters;
      list.offerLines();
    });
  }
})();
