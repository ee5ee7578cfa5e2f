// The status page's filter. The address holds its choices, so that a view can be bookmarked or sent to a colleague.
"use strict";

(() => {
  const { all } = runbook;
  const form = /** @type {HTMLFormElement} */ (document.querySelector(".status-filter"));
  const fields = /** @type {HTMLInputElement[]} */ (all("[name]", form));
  const table = /** @type {HTMLDetailsElement} */ (document.querySelector(".status-all"));
  const tiles = all(".status-tiles > a");
  /** A filter that leaves no more entries than this unfolds them. */
  const MOST_UNFOLDED = 30;
  /** A page that is only in these states needs no attention. */
  const WELL = ["passing", "checked", "skipped", "warnings", "to-review"];

  /**
   * One page on one cluster: its cell in the table, and its entry in each group that it is in.
   * @typedef {{guide: string, cluster: string, owners: string[], text: string, cell: HTMLElement, items: HTMLElement[]}} Track
   */

  /** @returns {Track[]} */
  function readTracks() {
    /** @type {Map<string, HTMLElement[]>} */
    const entries = new Map();
    for (const item of all(".status-group li")) {
      const key = `${item.dataset.on} ${item.dataset.guide}`;
      entries.set(key, [...(entries.get(key) ?? []), item]);
    }
    return all("tbody tr", table).flatMap((row) => {
      const [guide, owners] = [row.dataset.guide ?? "", JSON.parse(row.dataset.owners ?? "[]")];
      return all("td[data-state]", row).map((cell) => {
        const cluster = cell.dataset.on ?? "";
        const items = entries.get(`${cluster} ${guide}`) ?? [];
        const causes = items.map((item) => item.closest("details")?.querySelector("summary > span"));
        const parts = [row.querySelector("th > a"), ...items, ...causes];
        const text = [guide, cluster, ...owners, ...parts.map((part) => part?.textContent)].join(" ").toLowerCase();
        return { guide, cluster, owners, text, cell, items };
      });
    });
  }

  /**
   * A pass may have become too old since the page was built.
   * @param {Track} track
   */
  function statesOf({ cell: { dataset } }) {
    const state = dataset.standing === "stale" && dataset.state !== "not-run" ? "stale" : dataset.state;
    return [state ?? "", ...(dataset.also?.split(" ") ?? [])];
  }

  /**
   * Those of `tracks` that are in a state. A page is not passing or checked while it needs attention on some cluster.
   * @param {Track[]} tracks
   * @param {string} state
   */
  function inState(tracks, state) {
    const isUnwell = (/** @type {Track} */ track) => !WELL.includes(statesOf(track)[0]);
    const mustBeWell = state === "passing" || state === "checked";
    const unwell = new Set(mustBeWell ? tracks.filter(isUnwell).map(({ guide }) => guide) : []);
    return tracks.filter((track) => statesOf(track).includes(state) && !unwell.has(track.guide));
  }

  /** @param {(string | undefined)[]} guides */
  function counted(guides) {
    const count = new Set(guides).size;
    return `${count} ${count === 1 ? "page" : "pages"}`;
  }

  /**
   * @param {Track[]} shown
   * @param {string} state
   * @param {boolean} unfold
   */
  function showGroups(shown, state, unfold) {
    const isShown = (/** @type {Track} */ track, /** @type {HTMLElement} */ item) => {
      const section = item.closest("section")?.dataset.state ?? "";
      return statesOf(track).includes(section) && (!state || state === section);
    };
    const items = new Set(shown.flatMap((track) => track.items.filter((item) => isShown(track, item))));
    for (const group of /** @type {HTMLDetailsElement[]} */ (all(".status-group"))) {
      const left = all("li", group).filter((item) => !(item.hidden = !items.has(item)));
      group.hidden = left.length === 0;
      group.open ||= unfold && !group.hidden;
      all("summary b", group)[0].textContent = counted(left.map((item) => item.dataset.guide));
    }
    for (const section of all(".status section")) section.hidden = !section.querySelector("details:not([hidden])");
  }

  /**
   * @param {Track[]} shown
   * @param {string} cluster
   */
  function showTable(shown, cluster) {
    const guides = new Set(shown.map(({ guide }) => guide));
    for (const row of all("tbody tr", table)) row.hidden = !guides.has(row.dataset.guide ?? "");
    for (const cell of all("[data-on]", table)) cell.hidden = cluster !== "" && cell.dataset.on !== cluster;
    all("summary b", table)[0].textContent = counted([...guides]);
  }

  function filter() {
    const { text, cluster, state, owner = "" } = Object.fromEntries(fields.map(({ name, value }) => [name, value]));
    const words = text.toLowerCase().split(/\s+/).filter(Boolean);
    const matching = tracks.filter(
      (track) =>
        (!cluster || track.cluster === cluster) &&
        (!owner || track.owners.includes(owner)) &&
        words.every((word) => track.text.includes(word)),
    );
    for (const tile of tiles) {
      const guides = inState(matching, tile.dataset.state ?? "").map(({ guide }) => guide);
      all("b", tile)[0].textContent = tile.dataset.count = String(new Set(guides).size);
      tile.ariaCurrent = tile.dataset.state === state ? "true" : null;
    }
    const shown = state ? inState(matching, state) : matching;
    const isFiltered = fields.some(({ value }) => value !== "");
    showGroups(shown, state, isFiltered && shown.length <= MOST_UNFOLDED);
    showTable(shown, cluster);
    table.open ||= isFiltered;
    all("output", form)[0].textContent = isFiltered ? `${counted(shown.map(({ guide }) => guide))} found` : "";
  }

  function filterAndRemember() {
    const url = new URL(location.href);
    for (const { name, value } of fields) {
      if (value) url.searchParams.set(name, value);
      else url.searchParams.delete(name);
    }
    history.replaceState(history.state, "", url);
    filter();
  }

  const tracks = readTracks();
  const wanted = new URLSearchParams(location.search);
  for (const field of fields) {
    const value = wanted.get(field.name) ?? "";
    // A link may name an owner or a cluster that is gone. It then finds nothing, and does not show everything.
    if (field.tagName === "SELECT" && !all("option", field).some((option) => option.getAttribute("value") === value)) {
      field.append(new Option(value, value));
    }
    field.value = value;
  }
  for (const tile of tiles) {
    tile.addEventListener("click", (click) => {
      if (click.ctrlKey || click.metaKey || click.shiftKey) return;
      click.preventDefault();
      form.state.value = tile.ariaCurrent ? "" : tile.dataset.state;
      filterAndRemember();
    });
  }
  form.addEventListener("input", filterAndRemember);
  form.addEventListener("submit", (submit) => submit.preventDefault());
  form.hidden = false;
  filter();
})();
