// Takes a reader who followed a search result to the words that matched, which may be far below their heading.
// search.js loads this script when the address has `?h=QUERY`.
"use strict";

(async () => {
  const INLINE = "span, code, a, strong, em, b, i, abbr, mark, sub, sup, kbd, var";
  const NOT_SEARCHED = "[data-search-exclude], .headerlink, .placeholders, script, style, svg";
  const HEADING = "h1, h2, h3, h4, h5, h6";

  /**
   * The text nodes of the section that the address names, or of the whole article if it names none.
   * @param {Element} article
   */
  function textNodes(article) {
    const walker = document.createTreeWalker(article, NodeFilter.SHOW_TEXT);
    const heading = runbook.target();
    if (heading) walker.currentNode = heading;
    const nodes = [];
    while (walker.nextNode()) {
      const parent = walker.currentNode.parentElement;
      if (parent?.closest(NOT_SEARCHED)) continue;
      if (heading && (parent?.closest(HEADING) ?? heading) !== heading) break;
      nodes.push(/** @type {Text} */ (walker.currentNode));
    }
    return nodes;
  }

  /**
   * The best passage in `nodes`, and where each node starts in the text that was searched.
   * @param {Text[]} nodes
   * @param {string} query
   */
  function passageIn(nodes, query) {
    const block = (/** @type {Text | undefined} */ node) => node?.parentElement?.closest(`:not(${INLINE})`);
    let text = "";
    const pieces = nodes.map((node, at) => {
      if (block(node) !== block(nodes[at - 1])) text += " ";
      text += node.data;
      return { node, start: text.length - node.length, end: text.length };
    });
    return { pieces, ...searchPassage.best(text, query) };
  }

  /**
   * Wraps each match in `<mark>` elements, one for each node that it touches, and returns the first.
   * @param {ReturnType<typeof passageIn>} passage
   */
  function mark({ pieces, matches }) {
    let first;
    // Going backwards keeps the offsets of the earlier matches true.
    for (const { 0: found, index } of matches.toReversed()) {
      const touched = pieces.filter(({ start, end }) => start < index + found.length && end > index);
      for (const { node, start } of touched.reverse()) {
        const range = new Range();
        range.setStart(node, Math.max(0, index - start));
        range.setEnd(node, Math.min(node.length, index + found.length - start));
        range.surroundContents((first = runbook.element("mark", { className: "search-hit" })));
      }
    }
    return first;
  }

  const query = new URLSearchParams(location.search).get("h")?.slice(0, 500) ?? "";
  // The browser scrolls to the heading until the page has loaded, and images move the text until then.
  await Promise.all([runbook.load("search-passage"), runbook.loaded()]);

  const nodes = textNodes(document.querySelector("article") ?? document.body);
  // What is hidden, such as another cluster's output, counts only if it fits better than what is shown.
  const isShown = (/** @type {Text} */ node) => !node.parentElement?.closest("[hidden]");
  const [shown, any] = [passageIn(nodes.filter(isShown), query), passageIn(nodes, query)];
  const hit = mark(any.score > shown.score ? any : shown);
  if (hit) {
    runbook.reveal(hit);
    const isNear = hit.getBoundingClientRect().bottom < innerHeight * 0.8;
    hit.scrollIntoView({ block: isNear ? "nearest" : "center", inline: "nearest" });
  }
  // A reload or a copied address should not jump to the words again.
  const address = new URL(location.href);
  address.searchParams.delete("h");
  history.replaceState(history.state, "", address);
})();
