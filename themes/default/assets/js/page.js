// The frame of a page: colour scheme, navigation drawer, page contents, tabs and wide blocks.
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

    // A large site's sidebar lists a section only on that section's pages. A reader who taps a closed section is still
    // looking for a page, so the address asks the next page to keep the drawer open.
    const keepOpen = `#${sidebar.id}`;
    sidebar.addEventListener("click", ({ target }) => {
      const link = target instanceof Element ? target.closest("a") : null;
      if (!link || !html.classList.contains("has-drawer")) return;
      if (link.matches(".closed, .more") && !link.hash) link.hash = keepOpen;
      else open(false);
    });
    if (location.hash === keepOpen) {
      open(html.classList.contains("has-drawer"));
      history.replaceState(history.state, "", location.pathname + location.search);
    }

    const [current] = runbook.all("[aria-current=page]", sidebar);
    if (current && current.offsetTop > sidebar.clientHeight - 80) {
      sidebar.scrollTop = current.offsetTop - sidebar.clientHeight / 2;
    }
  }

  /** On a narrow screen the page's contents are a bar below the header, which this button unfolds. */
  function foldContents() {
    const [contents] = runbook.all(".page-contents");
    if (!contents) return;
    const label = contents.querySelector("p")?.textContent ?? "On this page";
    const button = runbook.element("button", { type: "button", ariaExpanded: "false" }, label);
    contents.prepend(button);
    document.addEventListener("click", ({ target }) => {
      button.ariaExpanded = String(target === button && button.ariaExpanded === "false");
    });
    document.addEventListener("keydown", ({ key }) => key === "Escape" && (button.ariaExpanded = "false"));
  }

  function followReading() {
    const entries = runbook.all(".page-contents a").map((link) => {
      return { link, heading: document.getElementById(link.getAttribute("href")?.slice(1) ?? "") };
    });
    const mark = () => {
      const passed = entries.filter(
        ({ heading }) => heading?.offsetParent && heading.getBoundingClientRect().top < 140,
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
    const target = runbook.target();
    const isTab = target instanceof HTMLInputElement;
    if (!target || (!isTab && target.checkVisibility())) return;
    runbook.reveal(target);
    if (isTab) target.click();
    (isTab ? target.parentElement : target)?.scrollIntoView();
  }

  /** A block that scrolls sideways says on which side it has more, and can be reached with the keyboard. */
  function markWideBlocks() {
    const mark = (/** @type {Element} */ block) => {
      const beyond = block.scrollWidth - block.clientWidth;
      const scrolled = getComputedStyle(block).direction === "rtl" ? beyond + block.scrollLeft : block.scrollLeft;
      block.classList.toggle("more-left", scrolled > 1);
      block.classList.toggle("more-right", beyond - scrolled > 1);
      if (beyond > 0) block.setAttribute("tabindex", "0");
      else block.removeAttribute("tabindex");
    };
    const observer = new ResizeObserver((changes) => changes.forEach(({ target }) => mark(target)));
    for (const block of runbook.all("article :is(pre, table, div.arithmatex)")) {
      observer.observe(block);
      block.addEventListener("scroll", () => mark(block), { passive: true });
    }
  }

  /** Without a web server, a link to a folder would list its files, however the reader opens the link. */
  function openFoldersAsPages() {
    const mend = () => {
      for (const link of document.links) {
        if (link.protocol === "file:" && link.pathname.endsWith("/")) link.pathname += "index.html";
      }
    };
    new MutationObserver(mend).observe(document.body, { childList: true, subtree: true });
    mend();
  }

  switchScheme();
  runDrawer();
  foldContents();
  followReading();
  linkTabs();
  revealTarget();
  markWideBlocks();
  if (location.protocol === "file:") openFoldersAsPages();
  addEventListener("hashchange", revealTarget);
  addEventListener("beforeprint", () => {
    for (const fold of runbook.all("article details:not(.evidence)")) fold.setAttribute("open", "");
  });
  // Scripts written for Material for MkDocs start from this.
  const subscribe = (/** @type {(page: Document) => void} */ run) => {
    const warn = (/** @type {unknown} */ error) => console.warn("A script of the site's own failed:", error);
    runbook
      .loaded()
      .then(() => run(document))
      .catch(warn);
  };
  Object.assign(window, { document$: { subscribe } });
})();
