// Loads the page again when the site has changed. `serve` puts this at the end of every page.
"use strict";

(() => {
  const { version, events = "" } = /** @type {HTMLElement} */ (document.currentScript).dataset;
  const key = `runbook-scroll ${location.pathname}`;
  // An error page is short. The position waits for the page to come back.
  const isError = "error" in document.body.dataset;

  const position = sessionStorage.getItem(key);
  if (position !== null && !isError) {
    sessionStorage.removeItem(key);
    scrollTo(0, Number(position));
    // Images that arrive meanwhile may move it, and right after `load` the browser applies its own idea of it.
    const settle = () => {
      scrollTo(0, Number(position));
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
      if (!isError) sessionStorage.setItem(key, String(scrollY));
      history.scrollRestoration = "manual";
      location.reload();
    };
  };
  document.addEventListener("visibilitychange", listen);
  addEventListener("load", () => setTimeout(listen));
})();
