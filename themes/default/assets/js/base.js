// What the other scripts share, and the colour scheme and layout, which must be set before the page is first painted.
// These are classic scripts and not modules, so that a site also works when opened from a folder.
"use strict";

/* exported runbook */
const runbook = {
  /** The address of the site's front page. */
  root: new URL("../../", /** @type {HTMLScriptElement} */ (document.currentScript).src).href,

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
