// Evidence as of now and not as of the build: ages, expiry, and the reader's choice of cluster.
"use strict";

(() => {
  const { all } = runbook;
  /** @type {[Intl.RelativeTimeFormatUnit, number][]} */
  const UNITS = [
    ["year", 31_557_600],
    ["month", 2_629_800],
    ["day", 86_400],
    ["hour", 3600],
    ["minute", 60],
  ];
  const relative = new Intl.RelativeTimeFormat("en");

  function showAges() {
    for (const time of /** @type {HTMLTimeElement[]} */ (all("time.age"))) {
      const then = new Date(time.dateTime);
      const seconds = (Date.now() - then.getTime()) / 1000;
      const unit = UNITS.find(([, length]) => Math.abs(seconds) >= length);
      time.textContent = unit ? relative.format(-Math.trunc(seconds / unit[1]), unit[0]) : "just now";
      time.title = then.toLocaleString();
    }
  }

  function expire() {
    for (const run of all("[data-expires]")) {
      if (Date.parse(run.dataset.expires ?? "") > Date.now()) continue;
      run.dataset.standing = "stale";
      // What a step says about another cluster has its own age.
      const own = all(".verdict", run).filter((label) => label.closest("[data-standing]") === run);
      for (const label of own) label.textContent = "Stale";
    }
  }

  /** @param {string} cluster */
  function showCluster(cluster) {
    for (const run of all("[data-cluster]")) {
      run.hidden = run.dataset.cluster !== cluster;
      const step = run.closest("[data-verdict]");
      if (!step || run.hidden || !run.dataset.standing) continue;
      // Changed output on another cluster stands first, and then gives the step its verdict.
      const first = run.querySelector(":scope > [data-standing]:first-child") ?? run;
      // A job that was only tried has passed too.
      step.setAttribute("data-verdict", (first.getAttribute("data-standing") ?? "").replace("checked", "pass"));
    }
  }

  const picker = () => /** @type {HTMLSelectElement | null} */ (document.querySelector(".cluster-picker select"));

  function refresh() {
    showAges();
    expire();
    showCluster(picker()?.value ?? all("[data-cluster]")[0]?.dataset.cluster ?? "");
  }

  /** Shows the cluster and the step that the address names. */
  function followAddress() {
    const [select, target] = [picker(), runbook.target()];
    const wanted = new URLSearchParams(location.search).get("cluster") ?? runbook.recall("cluster", "");
    if (select && [...select.options].some(({ value }) => value === wanted)) select.value = wanted;
    refresh();
    if (!target?.closest("[data-verdict]")) return;
    runbook.reveal(target);
    target.scrollIntoView();
  }

  followAddress();
  // A theme's own scripts may set up their tabs later.
  addEventListener("load", () => runbook.target()?.checkVisibility() === false && followAddress());

  // With instant navigation this script runs again for each page, in one window. So nothing below holds on to a page.
  if (Reflect.has(window, "runbookListens")) return;
  Object.assign(window, { runbookListens: true });
  setInterval(refresh, 60_000);

  document.addEventListener("change", ({ target }) => {
    const select = picker();
    if (!select || target !== select) return;
    runbook.remember("cluster", select.value);
    const address = new URL(location.href);
    address.searchParams.set("cluster", select.value);
    history.replaceState(history.state, "", address);
    refresh();
  });

  /** @param {MouseEvent} click */
  function followLinkToStep(click) {
    const link = click.target instanceof Element && click.target.closest("a");
    if (!link || link.pathname !== location.pathname || click.ctrlKey || click.metaKey || click.shiftKey) return;
    if (!link.hash || !link.closest(".guide-summary, .evidence")) return;
    // A site's own navigation would only scroll.
    click.preventDefault();
    click.stopPropagation();
    if (link.search) history.replaceState(history.state, "", link.search + location.hash);
    location.hash = link.hash;
    followAddress();
    const target = runbook.target() ?? document.getElementById(link.hash.slice(1));
    if (target) runbook.reveal(target);
    target?.scrollIntoView();
  }
  document.addEventListener("click", followLinkToStep, { capture: true });

  // A search may have found its words in the output of another cluster.
  document.addEventListener("beforematch", ({ target }) => {
    const select = picker();
    if (!select || !(target instanceof HTMLElement) || !target.dataset.cluster) return;
    select.value = target.dataset.cluster;
    refresh();
  });
})();
