// Loads the page again when the site has changed, as the reader left it. `serve` puts this at the end of every page.
"use strict";

(() => {
  const { version, events = "" } = /** @type {HTMLElement} */ (document.currentScript).dataset;
  const key = `runbook-reload ${location.pathname}`;
  // An error page is short. The position waits for the page to come back.
  const isError = "error" in document.body.dataset;

  /** @typedef {{name: string, place: number, open: boolean}} Toggled */

  // An edit may add, remove or rename folds, so a fold is known by its title and by how many of that title precede it.
  /** @type {Map<string | undefined, number>} */
  const titles = new Map();
  const folds = [...document.querySelectorAll("details")].map((fold) => {
    const title = fold.querySelector("summary")?.textContent ?? undefined;
    titles.set(title, (titles.get(title) ?? 0) + 1);
    return { fold, name: `${titles.get(title)} ${title}`, wasOpen: fold.open };
  });

  function save() {
    // Only what the reader changed is kept, so that an edit from `???` to `???+` still shows.
    const toggled = folds.flatMap(({ fold, name, wasOpen }, place) =>
      fold.open === wasOpen ? [] : [{ name, place, open: fold.open }],
    );
    sessionStorage.setItem(key, JSON.stringify({ position: scrollY, count: folds.length, toggled }));
  }

  const saved = sessionStorage.getItem(key);
  if (saved !== null && !isError) {
    sessionStorage.removeItem(key);
    /** @type {{position: number, count: number, toggled: Toggled[]}} */
    const { position, count, toggled } = JSON.parse(saved);
    for (const { name, place, open } of toggled) {
      const same = folds.find((other) => other.name === name) ?? (count === folds.length ? folds[place] : undefined);
      if (same) same.fold.open = open;
    }
    scrollTo(0, position);
    // Images that arrive meanwhile may move it, and right after `load` the browser applies its own idea of it.
    const settle = () => {
      scrollTo(0, position);
      history.scrollRestoration = "auto";
    };
    addEventListener("load", () => setTimeout(settle));
  }

  /** @type {EventSource | undefined} */
  let source;
  // Browsers open only six connections to a server, so a tab that is out of sight gives its own up.
  const listen = () => {
    source?.close();
    if (document.hidden) return;
    source = new EventSource(events);
    source.onmessage = ({ data }) => {
      if (data === version) return;
      source?.close();
      if (!isError) save();
      history.scrollRestoration = "manual";
      location.reload();
    };
  };
  document.addEventListener("visibilitychange", listen);
  addEventListener("load", () => setTimeout(listen));
  // An image may never come, and the page then never counts as loaded.
  setTimeout(() => source ?? listen(), 1000);
})();
