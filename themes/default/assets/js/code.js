// Code blocks: the reader's own values in place of placeholders, and copying.
"use strict";

(() => {
  const { all, element } = runbook;
  const stored = () => new Map(runbook.recall("placeholders", /** @type {[string, string][]} */ ([])));
  let values = stored();
  /** @type {string[]} */
  const declared = JSON.parse(document.body.dataset.placeholders ?? "[]");
  const names = [...new Set([...declared, ...values.keys()])].sort((a, b) => b.length - a.length);

  /**
   * Whether `name` is a placeholder where it stands in `text`. `places` in src/placeholder.rs has the same rule.
   * @param {string} text
   * @param {string} name
   * @param {number} index
   */
  function isPlaceholder(text, name, index) {
    const [before, after] = [text.slice(0, index), text.slice(index + name.length)];
    const line = before.slice(before.lastIndexOf("\n") + 1);
    if (name.startsWith("<")) {
      const isElement = text.includes(closingTag(name)) && !line.includes(">");
      return !(isElement || /^\s*#\s*include\s*$/.test(line) || (text.startsWith("<?xml") && line.trim() === ""));
    }
    const joins = (/** @type {string} */ pair) => /^([a-z]{2}|[A-Z]{2}|\d{2})$/.test(pair);
    const isLonger = /^\w+$/.test(name) && /\w/.test(line.slice(-1) + after.slice(0, 1));
    const isVariable = /\$\{?\w*$/.test(line) || /^\w*=/.test(after);
    return !(joins(line.slice(-1) + name[0]) || joins(name.slice(-1) + after.slice(0, 1)) || (isLonger && isVariable));
  }

  /**
   * The placeholders in a block of code, in order. Of two that overlap, the first and then the longer one counts.
   * @param {string} text
   */
  function placeholdersIn(text) {
    const found = names.flatMap((name) => [...text.matchAll(new RegExp(runbook.literal(name), "g"))]);
    let end = 0;
    return found
      .sort((a, b) => a.index - b.index)
      .filter(({ 0: name, index }) => index >= end && isPlaceholder(text, name, index) && (end = index + name.length));
  }

  /** @param {string} name */
  function closingTag(name) {
    return name.replace("<", "</");
  }

  /** @param {string} text */
  function filled(text) {
    for (const { 0: name, index } of placeholdersIn(text).reverse()) {
      text = text.slice(0, index) + (values.get(name) ?? name) + text.slice(index + name.length);
    }
    return text;
  }

  /**
   * Wraps each placeholder in a `<var>`, even where highlighting has cut it into several nodes.
   * @param {HTMLElement} code
   */
  function markPlaceholders(code) {
    const text = code.textContent ?? "";
    const matches = placeholdersIn(text);
    if (matches.length === 0) return;
    // A sentence may name an element that one of the page's listings shows.
    const isElement = (/** @type {Element} */ block) => block.textContent?.includes(closingTag(text));
    if (text.startsWith("<") && names.includes(text) && !code.closest("pre") && all("article pre").some(isElement))
      return;
    /** @type {{node: Node, start: number}[]} */
    const texts = [];
    const walker = document.createTreeWalker(code, NodeFilter.SHOW_TEXT);
    for (let start = 0; walker.nextNode(); start += walker.currentNode.textContent?.length ?? 0) {
      texts.push({ node: walker.currentNode, start });
    }
    // From the end, so that the offsets of earlier matches stay true.
    for (const { 0: name, index } of matches.reverse()) {
      const first = texts.findLast(({ start }) => start <= index);
      const last = texts.findLast(({ start }) => start < index + name.length);
      if (!first || !last) continue;
      const range = new Range();
      range.setStart(first.node, index - first.start);
      range.setEnd(last.node, index + name.length - last.start);
      range.deleteContents();
      const mark = element("var", { className: "placeholder" }, name);
      mark.dataset.name = name;
      range.insertNode(mark);
    }
  }

  function showValues() {
    for (const mark of all("var.placeholder")) {
      const name = mark.dataset.name ?? "";
      mark.textContent = values.get(name) ?? name;
      mark.classList.toggle("filled", values.has(name));
    }
  }

  /** Takes over what the reader has typed in another tab, or on another page before coming back to this one. */
  function followStorage() {
    values = stored();
    for (const input of /** @type {HTMLInputElement[]} */ (all(".placeholders input"))) {
      input.value = values.get(input.name) ?? "";
    }
    showValues();
  }

  function offerPlaceholders() {
    const used = new Set(all("var.placeholder").map((mark) => mark.dataset.name ?? ""));
    if (used.size === 0) return;
    const fields = [...used].map((name) => {
      const value = values.get(name) ?? "";
      const input = element("input", {
        name,
        value,
        placeholder: "your value",
        spellcheck: false,
        autocapitalize: "off",
      });
      input.addEventListener("input", () => {
        // Only this one value changes in the store, since another tab may just have changed others.
        const latest = stored();
        for (const map of [values, latest]) {
          if (input.value.trim()) map.set(name, input.value.trim());
          else map.delete(name);
        }
        runbook.remember("placeholders", [...latest]);
        showValues();
      });
      return element("label", {}, element("code", {}, name), input);
    });
    const note = element("span", {}, "Fills every block on this site, and stays in your browser.");
    const form = element("div", { className: "placeholders" }, ...fields, note);
    const above = document.querySelector("article .guide-summary") ?? document.querySelector("article h1");
    if (above) above.after(form);
    else document.querySelector("article")?.prepend(form);
    showValues();
  }

  /**
   * What a reader would type: the block without its prompts and output.
   * @param {HTMLElement} code
   */
  function typedText(code) {
    const copy = /** @type {HTMLElement} */ (code.cloneNode(true));
    // A line of output goes together with the line ends after it.
    for (const output of all(".go", copy)) output.replaceWith("\0");
    for (const prompt of all(".gp", copy)) prompt.remove();
    return (copy.textContent ?? "").replace(/\0\n*/g, "").replace(/\n+$/, "");
  }

  /** @param {HTMLElement} code */
  function addCopyButton(code) {
    const label = element("span", { role: "status" });
    const button = element(
      "button",
      { type: "button", className: "copy-button", title: "Copy", ariaLabel: "Copy" },
      label,
    );
    button.addEventListener("click", async () => {
      label.textContent = await runbook.copy(typedText(code));
      setTimeout(() => label.replaceChildren(), 1600);
    });
    code.parentElement?.before(button);
  }

  /**
   * The text of a guide's script.
   * @param {HTMLAnchorElement} link
   */
  async function scriptText(link) {
    /** @type {{text: string, fill: boolean}[]} */
    const pieces = await runbook.data(`${link.href}.js`, "pieces");
    return pieces.map(({ text, fill }) => (fill ? filled(text) : text)).join("");
  }

  /**
   * A download holds what the page shows, with the reader's values. Left to itself, a browser would save a file from
   * a server as `Makefile.txt`, and would only show one from a folder.
   * @param {MouseEvent} click
   */
  async function download(click) {
    const link = /** @type {HTMLAnchorElement} */ (click.currentTarget);
    click.preventDefault();
    const code = link.closest(".highlight")?.querySelector("pre > code");
    const text = code ? (code.textContent ?? "") : await scriptText(link);
    // With any other type, a browser adds its own ending to the name.
    const file = new Blob([text], { type: "application/octet-stream" });
    element("a", { href: URL.createObjectURL(file), download: filled(link.download) }).click();
  }

  all("article code, article .filename, .step-output samp").forEach(markPlaceholders);
  offerPlaceholders();
  all("article .highlight:not(.no-copy) > pre > code").forEach(addCopyButton);
  for (const link of all("a.download-link")) link.addEventListener("click", download);
  addEventListener("storage", followStorage);
  addEventListener("pageshow", ({ persisted }) => persisted && followStorage());
})();
