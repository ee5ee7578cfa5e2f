// Code blocks: the reader's own values in place of placeholders, and copying.
"use strict";

(() => {
  const { all, element } = runbook;
  const values = new Map(runbook.recall("placeholders", /** @type {[string, string][]} */ ([])));
  /** @type {string[]} */
  const declared = JSON.parse(document.body.dataset.placeholders ?? "[]");
  const names = [...new Set([...declared, ...values.keys()])].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(names.map(wholeName).join("|") || "(?!)", "g");

  /** @param {string} name */
  function wholeName(name) {
    return (/^\w/.test(name) ? "\\b" : "") + runbook.literal(name) + (/\w$/.test(name) ? "\\b" : "");
  }

  /**
   * Wraps each placeholder in a `<var>`, even where highlighting has cut it into several nodes.
   * @param {HTMLElement} code
   */
  function markPlaceholders(code) {
    const matches = [...(code.textContent ?? "").matchAll(pattern)];
    if (matches.length === 0) return;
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
        if (input.value.trim()) values.set(name, input.value.trim());
        else values.delete(name);
        runbook.remember("placeholders", [...values]);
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

  /** @param {string} text */
  async function toClipboard(text) {
    if (navigator.clipboard) return navigator.clipboard.writeText(text);
    // Plain HTTP, as on many internal sites, has only the older way.
    const field = element("textarea", { value: text, className: "offscreen" });
    document.body.append(field);
    field.select();
    const copied = document.execCommand("copy");
    field.remove();
    if (!copied) throw new Error("the browser refused");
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
      label.textContent = await toClipboard(typedText(code)).then(
        () => "Copied",
        () => "Select and copy by hand",
      );
      setTimeout(() => label.replaceChildren(), 1600);
    });
    code.parentElement?.before(button);
  }

  /**
   * A download holds the reader's values too. Without any, the link is left to the browser.
   * @param {MouseEvent} click
   */
  async function downloadFilled(click) {
    const link = /** @type {HTMLAnchorElement} */ (click.currentTarget);
    if (values.size === 0 || link.protocol === "file:") return;
    click.preventDefault();
    const response = await fetch(link.href);
    if (!response.ok) return location.assign(link.href);
    const text = (await response.text()).replace(pattern, (name) => values.get(name) ?? name);
    element("a", { href: URL.createObjectURL(new Blob([text])), download: link.download }).click();
  }

  all("article code, .step-output samp").forEach(markPlaceholders);
  offerPlaceholders();
  all("article .highlight:not(.no-copy) > pre > code").forEach(addCopyButton);
  for (const link of all("a.download-link")) link.addEventListener("click", downloadFilled);
})();
