// The status page of another builder's site takes the colour scheme that the reader has chosen there.
"use strict";

try {
  const site = new URL("../", runbook.root).pathname;
  // Material and Zensical store a palette for each site. Furo, PyData and Docusaurus store one word.
  const palette = JSON.parse(localStorage.getItem(`${site}.__palette`) ?? "{}").color?.scheme;
  const word = localStorage.getItem("mode") ?? localStorage.getItem("theme") ?? "auto";
  const scheme = palette ? (palette === "slate" ? "dark" : "light") : word;
  if (["dark", "light"].includes(scheme)) document.documentElement.dataset.scheme = scheme;
} catch {
  // A browser may refuse storage. The page then follows the reader's system.
}
