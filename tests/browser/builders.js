// Real Sphinx, MkDocs and Zensical, with the extensions from the installed wheel.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import path from "node:path";

export const TOOLS = path.join(import.meta.dirname, "../../target/builders/bin");

export const MKDOCS = `site_name: Centre
theme:
  name: material
  font: false
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, toggle: { icon: material/sun-clock, name: Dark } }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, toggle: { icon: material/sun-clock, name: Light } }
markdown_extensions:
  - pymdownx.superfences
  - pymdownx.tabbed: { alternate_style: true }
`;

/** Runs one of the builders. There is no runbook on its PATH, so the extension must find the one in the wheel. */
export function build(project, command, status = 0) {
  const [program, ...words] = command.split(" ");
  const ran = spawnSync(path.join(TOOLS, program), words, { ...project.options, encoding: "utf8" });
  assert(!ran.error, "run tests/builders/install first");
  assert.equal(ran.status, status, ran.stdout + ran.stderr);
  return ran.stdout + ran.stderr;
}
