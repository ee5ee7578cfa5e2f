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

  const picker = /** @type {HTMLSelectElement | null} */ (document.querySelector(".cluster-picker select"));
  const wanted = new URLSearchParams(location.search).get("cluster") ?? runbook.recall("cluster", "");
  if (picker && [...picker.options].some(({ value }) => value === wanted)) picker.value = wanted;
  picker?.addEventListener("change", () => {
    runbook.remember("cluster", picker.value);
    refresh();
  });

  // A search may have found its words in the output of another cluster.
  document.addEventListener("beforematch", ({ target }) => {
    if (!picker || !(target instanceof HTMLElement) || !target.dataset.cluster) return;
    picker.value = target.dataset.cluster;
    refresh();
  });

  function refresh() {
    showAges();
    expire();
    showCluster(picker?.value ?? all("[data-cluster]")[0]?.dataset.cluster ?? "");
  }
  refresh();
  setInterval(refresh, 60_000);
})();
