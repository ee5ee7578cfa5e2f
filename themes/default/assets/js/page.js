// The frame of a page: colour scheme, navigation drawer, the place in the contents, and tabs.
"use strict";

(() => {
  const html = document.documentElement;

  function switchScheme() {
    const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
    const isDark = () => (html.dataset.scheme === "auto" ? systemIsDark.matches : html.dataset.scheme === "dark");
    const button = document.querySelector(".scheme-switch");
    const show = () => {
      // Style sheets written for Material for MkDocs select on this.
      document.body.dataset.mdColorScheme = isDark() ? "slate" : "default";
      button?.setAttribute("aria-pressed", String(isDark()));
    };
    button?.addEventListener("click", () => {
      const dark = !isDark();
      html.dataset.scheme = dark === systemIsDark.matches ? "auto" : dark ? "dark" : "light";
      runbook.remember("scheme", html.dataset.scheme);
      show();
    });
    systemIsDark.addEventListener("change", show);
    show();
  }

  function runDrawer() {
    const [sidebar] = runbook.all(".site-nav");
    const [button] = runbook.all("button.menu-button");
    if (!sidebar || !button) return;
    const open = (/** @type {boolean} */ isOpen) => {
      html.classList.toggle("drawer-open", isOpen);
      button.setAttribute("aria-expanded", String(isOpen));
    };
    document.addEventListener("click", ({ target }) => {
      if (!(target instanceof Node) || sidebar.contains(target)) return;
      open(button.contains(target) && !html.classList.contains("drawer-open"));
    });
    document.addEventListener("keydown", ({ key }) => key === "Escape" && open(false));

    const [current] = runbook.all("[aria-current=page]", sidebar);
    if (current && current.offsetTop > sidebar.clientHeight - 80) {
      sidebar.scrollTop = current.offsetTop - sidebar.clientHeight / 2;
    }
  }

  function followReading() {
    const entries = runbook.all(".page-contents a").map((link) => {
      return { link, heading: document.getElementById(link.getAttribute("href")?.slice(1) ?? "") };
    });
    const mark = () => {
      const passed = entries.filter(
        ({ heading }) => heading?.offsetParent && heading.getBoundingClientRect().top < 120,
      );
      for (const entry of entries) entry.link.classList.toggle("reading", entry === passed.at(-1));
    };
    document.addEventListener("scroll", mark, { passive: true });
    mark();
  }

  function linkTabs() {
    const tabs = runbook.all(".tabbed-set").flatMap((set) =>
      runbook.all(":scope > label", set).map((label) => ({
        set,
        title: label.textContent?.trim() ?? "",
        input: /** @type {HTMLInputElement} */ (/** @type {HTMLLabelElement} */ (label).control),
      })),
    );
    const choose = (/** @type {string} */ title) => {
      for (const tab of tabs) if (tab.title === title) tab.input.checked = true;
    };
    runbook.recall("tabs", /** @type {string[]} */ ([])).forEach(choose);
    for (const { set, title, input } of tabs) {
      input.addEventListener("change", () => {
        // Tabs further up may change their height, and this one must stay under the pointer.
        const top = set.getBoundingClientRect().top;
        choose(title);
        scrollBy({ top: set.getBoundingClientRect().top - top, behavior: "instant" });
        const earlier = runbook.recall("tabs", /** @type {string[]} */ ([])).filter((other) => other !== title);
        runbook.remember("tabs", [...earlier.slice(-20), title]);
      });
    }
  }

  /** Opens the tabs and folds around the target of the address. */
  function revealTarget() {
    if (!location.hash) return;
    const target = runbook
      .all("article [id]")
      .find(({ id }) => new URL(`#${id}`, location.href).hash === location.hash);
    if (!target || target.checkVisibility()) return;
    for (let around = target.parentElement; around; around = around.parentElement) {
      if (around instanceof HTMLDetailsElement) around.open = true;
      const label = around.matches(".tabbed-content") && around.previousElementSibling;
      if (label instanceof HTMLLabelElement) label.click();
    }
    target.scrollIntoView();
  }

  /** What scrolls sideways must be reachable by keyboard. */
  function focusWideBlocks() {
    const observer = new ResizeObserver((changes) => {
      for (const { target } of changes) {
        if (target.scrollWidth > target.clientWidth) target.setAttribute("tabindex", "0");
        else target.removeAttribute("tabindex");
      }
    });
    for (const block of runbook.all("article pre, article table")) observer.observe(block);
  }

  /** Without a web server, a link to a folder would list its files. */
  function openFoldersAsPages() {
    document.addEventListener("click", ({ target }) => {
      const link = target instanceof Element ? target.closest("a") : null;
      if (link?.protocol === "file:" && link.pathname.endsWith("/")) link.pathname += "index.html";
    });
  }

  switchScheme();
  runDrawer();
  followReading();
  linkTabs();
  revealTarget();
  focusWideBlocks();
  if (location.protocol === "file:") openFoldersAsPages();
  addEventListener("hashchange", revealTarget);
  addEventListener("beforeprint", () => {
    for (const fold of runbook.all("article details:not(.evidence)")) fold.setAttribute("open", "");
  });
  // Scripts written for Material for MkDocs start from this.
  const subscribe = (/** @type {(page: Document) => void} */ run) => {
    const warn = (/** @type {unknown} */ error) => console.warn("A script of the site's own failed:", error);
    addEventListener("load", () => Promise.resolve(document).then(run).catch(warn));
  };
  Object.assign(window, { document$: { subscribe } });
})();
