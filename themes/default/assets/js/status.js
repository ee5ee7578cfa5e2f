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

  /**
   * One guide on one cluster: its cell in the table, and its entry in a group if it needs attention.
   * @typedef {{guide: string, cluster: string, owners: string[], text: string, cell: HTMLElement, item?: HTMLElement}} Track
   */

  /** @returns {Track[]} */
  function readTracks() {
    const items = new Map(all(".status-group li").map((item) => [`${item.dataset.on} ${item.dataset.guide}`, item]));
    return all("tbody tr", table).flatMap((row) => {
      const [guide, owners] = [row.dataset.guide ?? "", JSON.parse(row.dataset.owners ?? "[]")];
      return all("td[data-state]", row).map((cell) => {
        const cluster = cell.dataset.on ?? "";
        const item = items.get(`${cluster} ${guide}`);
        const parts = [row.querySelector("th > a"), item, item?.closest("details")?.querySelector("summary > span")];
        const text = [guide, cluster, ...owners, ...parts.map((part) => part?.textContent)].join(" ").toLowerCase();
        return { guide, cluster, owners, text, cell, item };
      });
    });
  }

  /**
   * A pass may have become too old since the page was built.
   * @param {Track} track
   */
  function stateOf({ cell }) {
    return cell.dataset.standing === "stale" && cell.dataset.state !== "not-run" ? "stale" : cell.dataset.state;
  }

  /**
   * Those of `tracks` that are in a state. A guide is not passing while it needs attention on some cluster.
   * @param {Track[]} tracks
   * @param {string | undefined} state
   */
  function inState(tracks, state) {
    const isUnwell = (/** @type {Track} */ track) => !["passing", "skipped"].includes(stateOf(track) ?? "");
    const unwell = new Set(state === "passing" ? tracks.filter(isUnwell).map(({ guide }) => guide) : []);
    return tracks.filter((track) => stateOf(track) === state && !unwell.has(track.guide));
  }

  /** @param {(string | undefined)[]} guides */
  function counted(guides) {
    const count = new Set(guides).size;
    return `${count} ${count === 1 ? "guide" : "guides"}`;
  }

  /**
   * @param {Track[]} shown
   * @param {boolean} unfold
   */
  function showGroups(shown, unfold) {
    const isCurrent = (/** @type {Track} */ track) => stateOf(track) === track.cell.dataset.state;
    const items = new Set(shown.filter(isCurrent).map(({ item }) => item));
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
      const guides = inState(matching, tile.dataset.state).map(({ guide }) => guide);
      all("b", tile)[0].textContent = tile.dataset.count = String(new Set(guides).size);
      tile.ariaCurrent = tile.dataset.state === state ? "true" : null;
    }
    const shown = state ? inState(matching, state) : matching;
    const isFiltered = fields.some(({ value }) => value !== "");
    showGroups(shown, isFiltered && shown.length <= MOST_UNFOLDED);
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
