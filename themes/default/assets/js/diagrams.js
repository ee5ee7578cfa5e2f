// Draws Mermaid diagrams, and again when the colour scheme changes. Only pages that have one load this.
"use strict";

(() => {
  /** @type {{initialize(options: object): void, render(id: string, source: string): Promise<{svg: string}>}} */
  const mermaid = Reflect.get(window, "mermaid");
  const diagrams = runbook.all("pre.mermaid").map((place) => ({ place, source: place.textContent ?? "" }));
  let drawn = 0;

  async function draw() {
    const theme = document.body.dataset.mdColorScheme === "slate" ? "dark" : "default";
    mermaid.initialize({ startOnLoad: false, suppressErrorRendering: true, theme });
    for (const { place, source } of diagrams) {
      try {
        place.innerHTML = (await mermaid.render(`diagram-${drawn++}`, source)).svg;
      } catch (error) {
        place.textContent = `${source}\nThis diagram cannot be drawn. ${error}`;
      }
    }
  }

  draw();
  new MutationObserver(draw).observe(document.body, { attributeFilter: ["data-md-color-scheme"] });
})();
