// What a reader takes away from a page in runbook's own theme, and what must not keep them from reading it.

import assert from "node:assert/strict";
import http from "node:http";
import fs from "node:fs";
import path from "node:path";
import { once } from "node:events";
import { test } from "node:test";

import { Project, copied, step, visit } from "./project.js";

const MKDOCS = "site_name: A\nmarkdown_extensions: [tables, pymdownx.superfences, pymdownx.tabbed]\n";

test("copy takes a whole command without its prompts", async () => {
  const blocks = [
    ["$ for i in 1 2; do\n>   echo $i\n> done\n1\n2", "for i in 1 2; do\n  echo $i\ndone"],
    ["$ for i in 1 2; do\n  echo $i\ndone\n1\n2", "for i in 1 2; do\n  echo $i\ndone"],
    ["$ cat >a <<END\n> $ one\n>\n> END\n$ ls\na", "cat >a <<END\n$ one\n\nEND\nls"],
    ["$ cp a \\\n> data.txt", "cp a \\\ndata.txt"],
    ["$ sort a \\\n    > b", "sort a \\\n    > b"],
    ["$ echo it's\nodd\n$ diff a b\n> it's", "echo it's\ndiff a b"],
  ];
  const text = blocks.map(([shown]) => `\`\`\`console\n${shown}\n\`\`\`\n`).join("\n");
  await visit(await new Project({ "index.md": `# A\n\n${text}` }).publish(), async (page) => {
    for (const [number, [, typed]] of blocks.entries()) {
      assert.equal(await copied(page, page.locator(".highlight").nth(number)), typed);
    }
  });
});

test("verify and the page fill a placeholder in the same places", async () => {
  const lines = [
    ["USERNAME_env /home/USERNAME aUSERNAME", "ada_env /home/ada aada"],
    ["USERNAMES $USERNAME_DIR ${MY_USERNAME} USERNAME_DIR=1", "USERNAMES $USERNAME_DIR ${MY_USERNAME} USERNAME_DIR=1"],
    ["-A <project> <name><project></name>", "-A p77 <name>p77</name>"],
    ["#include <project>", "#include <project>"],
  ];
  const xml = ["<project>\n  <id>USERNAME</id>\n</project>", "<project>\n  <id>ada</id>\n</project>"];
  const [shown, filled] = [0, 1].map((side) => [lines.map((line) => line[side]).join("\n"), xml[side]]);
  const files = shown.map((text, number) => step(`file $ROOT/filled${number}`, text, "text")).join("");
  const project = new Project({
    "runbook.toml": '[fill]\nUSERNAME = "ada"\n"<project>" = "p77"\n',
    "index.md": `# A\n\n${files}${step("run", "$ true")}`,
  });
  project.run("verify");
  await visit(await project.publish(), async (page) => {
    await page.locator('input[name="USERNAME"]').fill("ada");
    await page.locator('input[name="<project>"]').fill("p77");
    for (const [number, text] of filled.entries()) {
      assert.equal(fs.readFileSync(path.join(project.root, `filled${number}`), "utf8"), `${text}\n`);
      assert.equal(await copied(page, page.locator(".guide-step").nth(number)), text);
    }
  });
});

test("the script is that of the picked cluster, and goes on after a step whose needs fail", async () => {
  const steps = [
    step("run cluster=ruby", "echo ruby", "bash"),
    step("run cluster=owens", "echo owens", "bash"),
    step("run needs=cmd:no-such-tool", "no-such-tool", "bash"),
    step("run needs=cmd:no-such-tool", "bash\nno-such-tool", "bash"),
    step("run needs=cmd:no-such-tool", "exit", "bash"),
    step("run needs=cmd:ls", "echo has ls", "bash"),
    step("run", "echo cleaned", "bash"),
  ];
  const settings = 'primary = "ruby"\n[cluster.ruby]\n[cluster.owens]\n';
  const project = new Project({ "runbook.toml": settings, "index.md": `# A\n\n${steps.join("")}` });
  for (const cluster of ["ruby", "owens"]) project.run(`verify --cluster ${cluster}`);
  const top = await project.publish();
  await visit(top, async (page) => {
    for (const cluster of ["owens", "ruby"]) {
      await page.locator(".cluster-picker select").selectOption(cluster);
      assert.equal(page.url(), `${top}?cluster=${cluster}`);
      const [saved] = await Promise.all([
        page.waitForEvent("download"),
        page.getByRole("link", { name: "Script" }).click(),
      ]);
      assert.equal(project.shell(`bash ${await saved.path()}`), `${cluster}\nhas ls\ncleaned\n`);
    }
    await page.setViewportSize({ width: 375, height: 700 });
    await page.goto(`${top}status/`);
    for (const cell of await page.locator("td[data-on]").all()) {
      const { x, width } = await cell.boundingBox();
      assert(x >= 0 && x + width <= 375, `${x} + ${width}`);
    }
  });
});

test("a tag in a sentence hides nothing, a link opens its tab, and a diagram has paper behind it", async () => {
  const project = new Project({
    "mkdocs.yml": MKDOCS,
    "docs/index.md": `# A\n\nType sbatch <script> or <title>.\n\n![Flow](a.svg)\n\n=== "One"\n\n    1\n\n=== "Two"\n\n    Second\n`,
    "docs/a.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><path d="M0 0h9v9"/></svg>',
  });
  const read = async (page) => {
    await page.getByText("Type sbatch <script> or <title>.").waitFor();
    await page.getByText("Second").waitFor();
    await page.locator(".site-nav").waitFor();
    assert.equal(
      await page.getByAltText("Flow").evaluate((it) => getComputedStyle(it).backgroundColor),
      "rgb(255, 255, 255)",
    );
  };
  await visit(`${await project.publish()}#__tabbed_1_2`, read, { colorScheme: "dark" });
});

test("an image that never comes stops neither the jump to a hit nor live reload", async () => {
  const silent = http.createServer(() => {}).listen(0, "127.0.0.1");
  await once(silent, "listening");
  const text = `# A\n\n![](http://127.0.0.1:${silent.address().port}/a.png)\n\n${"Words.\n\n".repeat(200)}A needle.\n`;
  const project = new Project({ "index.md": text, "b.md": "# B\n" });
  const top = await project.serve();
  try {
    await visit(`${top}b/`, async (page) => {
      await page.context().unrouteAll();
      await page.goto(`${top}?h=needle`, { waitUntil: "domcontentloaded" });
      await page.locator("mark.search-hit").waitFor();
      assert.equal(await page.evaluate(() => document.readyState), "interactive");
      project.write("index.md", `${text}\nEdited.\n`);
      await page.getByText("Edited.").waitFor();
    });
  } finally {
    silent.closeAllConnections();
    silent.close();
  }
});

test("a Jinja tag that fails damages nothing after it, and an unused option of a plugin is a warning", async () => {
  const project = new Project({
    "mkdocs.yml": `${MKDOCS}plugins: [macros, redirects: {redirect_maps_file: moved.yml}]\n`,
    "docs/index.md": "# A\n\n{{ table() -}}\n\n## Limits\n\n{% if a %}\n\n- {{ 1 + 1 }} nodes\n",
  });
  assert.match(project.shell(`${process.env.RUNBOOK} build 2>&1`), /option `redirect_maps_file` is not used/);
  await visit(await project.host("public"), async (page) => {
    await page.getByRole("heading", { name: "Limits" }).waitFor();
    assert.equal(await page.locator("article li").innerText(), "2 nodes");
  });
});
