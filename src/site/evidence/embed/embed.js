// What the theme's evidence.js needs from base.js, in another builder's page. The rest of that page is left alone.

/* exported embedded */
const embedded = {
  /** A reader's choices belong to the site, which is the folder above that of this script. */
  site: new URL("../", /** @type {HTMLScriptElement} */ (document.currentScript).src).href,

  /**
   * @param {string} selector
   * @param {ParentNode} within
   */
  all(selector, within = document) {
    return [...within.querySelectorAll(selector)].filter((element) => element.closest(".runbook-evidence"));
  },

  /**
   * @param {string} name
   * @param {string} otherwise
   */
  recall(name, otherwise) {
    try {
      return localStorage.getItem(embedded.site + name) ?? otherwise;
    } catch {
      return otherwise;
    }
  },

  /**
   * @param {string} name
   * @param {string} value
   */
  remember(name, value) {
    try {
      localStorage.setItem(embedded.site + name, value);
    } catch {
      // A browser may refuse storage. The choice then lasts for one page.
    }
  },
};
