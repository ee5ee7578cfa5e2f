// What the other scripts share, and the colour scheme and layout, which must be set before the page is first painted.
// These are classic scripts and not modules, so that a site also works when opened from a folder.
"use strict";

/* exported runbook */
const runbook = {
  /** The address of the site's front page. */
  root: new URL("../../", /** @type {HTMLScriptElement} */ (document.currentScript).src).href,

  /** The query string that keeps a browser from using the theme's files of an earlier build. */
  version: new URL(/** @type {HTMLScriptElement} */ (document.currentScript).src).search,

  /** @type {Map<string, Promise<unknown>>} */
  scripts: new Map(),

  /**
   * Runs the script at `path` from the top of the site, once. A script that failed to load is tried again next time.
   * @param {string} path
   */
  run(path) {
    const script =
      runbook.scripts.get(path) ??
      new Promise((onload, reject) => {
        const onerror = () => {
          runbook.scripts.delete(path);
          reject(new Error(`cannot load ${path}`));
        };
        document.head.append(runbook.element("script", { src: runbook.root + path, onload, onerror }));
      });
    runbook.scripts.set(path, script);
    return script;
  },

  /**
   * Runs one of the theme's scripts that most visits never need.
   * @param {string} name
   */
  load(name) {
    return runbook.run(`assets/js/${name}.js${runbook.version}`);
  },

  /**
   * Settles when the page has loaded, or after a second: an image may never come.
   * @returns {Promise<unknown>}
   */
  loaded() {
    return new Promise((resolve) => {
      if (document.readyState === "complete") resolve(null);
      addEventListener("load", () => setTimeout(resolve));
      setTimeout(resolve, 1000);
    });
  },

  /** The element in the article that the `#` part of the address names. */
  target() {
    if (!location.hash) return undefined;
    return runbook
      .all(":is(article, .runbook-evidence) [id]")
      .find(({ id }) => new URL(`#${id}`, location.href).hash === location.hash);
  },

  /**
   * Opens the tabs and folds around `element`. Whatever script hid a part of the page can show it on `beforematch`.
   * @param {Element} element
   */
  reveal(element) {
    const arounds = [];
    for (let around = element.parentElement; around; around = around.parentElement) arounds.unshift(around);
    for (const around of arounds) {
      if (around instanceof HTMLDetailsElement) around.open = true;
      if (around.hidden) around.dispatchEvent(new Event("beforematch", { bubbles: true }));
      if (around.checkVisibility() || !around.parentElement) continue;
      // What opens a tab: in this theme and sphinx-design, in sphinx-tabs, and in Material.
      const place = [...around.parentElement.children].indexOf(around);
      const opener =
        (around.previousElementSibling instanceof HTMLLabelElement && around.previousElementSibling) ||
        (around.role === "tabpanel" && document.getElementById(around.getAttribute("aria-labelledby") ?? "")) ||
        (around.matches(".tabbed-block") && around.parentElement.parentElement?.children[place]);
      if (opener instanceof HTMLElement) opener.click();
    }
  },

  /**
   * A reader's choice, from any earlier page of this site. Browsers may refuse storage; choices then last one page.
   * @template T
   * @param {string} name
   * @param {T} otherwise
   * @returns {T}
   */
  recall(name, otherwise) {
    try {
      return JSON.parse(localStorage.getItem(runbook.root + name) ?? "null") ?? otherwise;
    } catch {
      return otherwise;
    }
  },

  /**
   * @param {string} name
   * @param {unknown} value
   */
  remember(name, value) {
    try {
      localStorage.setItem(runbook.root + name, JSON.stringify(value));
    } catch {
      // See `recall`.
    }
  },

  /**
   * A pattern that matches just `text`.
   * @param {string} text
   */
  literal(text) {
    return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  },

  /**
   * @param {string} selector
   * @param {ParentNode} within
   * @returns {HTMLElement[]}
   */
  all(selector, within = document) {
    return /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
  },

  /**
   * @template {keyof HTMLElementTagNameMap} Tag
   * @param {Tag} tag
   * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
   * @param {(Node | string)[]} children
   * @returns {HTMLElementTagNameMap[Tag]}
   */
  element(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  },

  /**
   * What the script at `src` gives its own element under this `name`. A page in a folder may not fetch a file.
   * @param {string} src
   * @param {string} name
   */
  async data(src, name) {
    const script = runbook.element("script", { src });
    await new Promise((onload, onerror) => document.head.append(Object.assign(script, { onload, onerror })));
    script.remove();
    return Reflect.get(script, name);
  },

  /**
   * Copies `text`, and returns what to tell the reader.
   * @param {string} text
   */
  async copy(text) {
    const [done, refused] = ["Copied", "Select and copy by hand"];
    if (navigator.clipboard)
      return navigator.clipboard.writeText(text).then(
        () => done,
        () => refused,
      );
    // Plain HTTP, as on many internal sites, has only the older way.
    const [field, focused] = [runbook.element("textarea", { value: text }), document.activeElement];
    field.style.cssText = "position: fixed; top: 0; left: -200vw";
    document.body.append(field);
    field.select();
    const isCopied = document.execCommand("copy");
    field.remove();
    if (focused instanceof HTMLElement) focused.focus();
    return isCopied ? done : refused;
  },
};

document.documentElement.classList.add("js");
document.documentElement.dataset.scheme = runbook.recall("scheme", "auto");

{
  // The navigation is a drawer on a narrow screen, and on a page that asks for no sidebar.
  const [html, narrow] = [document.documentElement, matchMedia("(width < 54rem)")];
  const place = () => html.classList.toggle("has-drawer", narrow.matches || "hidesNavigation" in html.dataset);
  narrow.addEventListener("change", place);
  place();
}
