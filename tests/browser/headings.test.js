// The four headings in runbook's theme and in each builder, from real runs and real audits of Lmod's modules.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { SCREENS, assertAccessible } from "./accessibility.js";
import { MKDOCS, build } from "./builders.js";
import { Project, visit } from "./project.js";

const MARKDOWN = {
  ending: "md",
  title: (text) => `# ${text}\n\n`,
  block: (code, directive) => `${directive ? `<!-- runbook: ${directive} -->\n` : ""}\`\`\`bash\n${code}\n\`\`\`\n\n`,
  inline: (code) => `\`${code}\``,
  table: (head, row) => `| ${head.join(" | ")} |\n|---|---|\n| ${row.join(" | ")} |\n\n`,
};
const RST = {
  ending: "rst",
  title: (text) => `:orphan:\n\n${text}\n${"=".repeat(text.length)}\n\n`,
  block: (code, directive) =>
    `${directive ? `.. runbook: ${directive}\n\n` : ""}.. code-block:: bash\n\n${code.replace(/^/gm, "   ")}\n\n`,
  inline: (code) => `\`\`${code}\`\``,
  table: (...rows) =>
    `.. list-table::\n   :header-rows: 1\n\n${rows.map(([a, b]) => `   * - ${a}\n     - ${b}\n`).join("")}\n`,
};

const sphinx = (theme) => ({
  format: RST,
  settings: { "docs/conf.py": `html_theme = "${theme}"\nextensions = ["runbook_docs.sphinx"]\n` },
  build: (project) => build(project, "sphinx-build -q -W -b dirhtml docs site"),
  search: "searchindex.js",
});
const mkdocs = (command, search) => ({
  format: MARKDOWN,
  settings: { "mkdocs.yml": `${MKDOCS}  - runbook_docs.markdown\n` },
  build: (project) => build(project, command),
  search,
});
const SITES = {
  "runbook's theme": {
    format: MARKDOWN,
    settings: { "mkdocs.yml": "site_name: Centre\n" },
    build: (project) => project.run("build --strict --out site"),
  },
  "Sphinx with the Read the Docs theme": sphinx("sphinx_rtd_theme"),
  "Sphinx with Furo": sphinx("furo"),
  "MkDocs with Material": mkdocs("mkdocs build -q --dirty", "search/search_index.json"),
  Zensical: mkdocs("zensical build --strict", "search.json"),
};

function create({ format: { ending, title, block, inline, table }, settings }) {
  const [kept, retired] = ["module load gcc/12", "module load gcc/12\nmodule load fftw/3.3\n./solve"];
  const pages = {
    index: title("Centre"),
    whole: title("Whole") + block("true", "run") + block("scp a ruby:", "skip it is for your laptop"),
    some: title("Some") + block("true", "run") + block("./solve") + block(kept),
    none: title("None") + block(kept),
    wrong:
      title("Wrong") +
      block(kept) +
      block(retired) +
      `Then wait.\n\nThe ${inline("fftw/3.3")} module has the library.\n\n` +
      table(["Module", "Use"], [inline("fftw/3.3"), "Transforms"]),
  };
  const files = Object.entries(pages).map(([name, text]) => [`docs/${name}.${ending}`, text]);
  const modules = { "../modules/gcc/12": "#%Module\n", "../modules/fftw/3.3": "#%Module\n" };
  const project = new Project({
    ...Object.fromEntries(files),
    ...settings,
    ...modules,
    "runbook.toml": 'max_age = "2d"\n',
  });
  project.options.env.MODULEPATH = path.join(project.root, "../modules");
  return project;
}

const words = async (locator) =>
  (await locator.innerText()).replace(/\s+/g, " ").replace(/just now|\d+ \w+ ago/g, "AGE");
const heading = (page) => words(page.locator(".guide-standings"));

/** The text of the block of code that is nearest above an element. */
const codeAbove = (element) =>
  element.evaluate((notice) => {
    const isAbove = (code) => code.getBoundingClientRect().bottom <= notice.getBoundingClientRect().top + 1;
    return [...document.querySelectorAll("pre")].findLast(isAbove).innerText.trim();
  });

for (const [name, site] of Object.entries(SITES)) {
  test(`${name} shows the four headings, and follows the audit`, async () => {
    const project = create(site);
    // What a builder keeps of this build must not hide the first audit.
    site.build(project);
    project.run("verify");
    project.run("audit");
    site.build(project);
    const url = await project.host("site");
    await visit(`${url}wrong/`, async (page) => assert.match(await heading(page), /^Checked on local/));

    const modules = path.join(project.options.env.MODULEPATH, "fftw");
    fs.renameSync(path.join(modules, "3.3"), path.join(modules, "4.0"));
    project.run("audit", 1);
    site.build(project);
    if (site.search) {
      const index = fs.readFileSync(path.join(project.root, "site", site.search), "utf8");
      assert.match(index, /wait/);
      assert.doesNotMatch(index, /verifi|laptop|exist|passed|took/i);
    }

    for (const screen of Object.values(SCREENS)) {
      const read = async (page) => {
        const colours = new Set();
        for (const [route, expected] of [
          ["whole", /^Verified on local, AGE 1 of 2 blocks ran, 1 cannot be run · 1 step passed$/],
          ["some", /^Partly verified on local, AGE 1 of 3 blocks ran · 1 step passed · also checked: 1 module$/],
          ["none", /^Checked on local, AGE 1 module · no command was run$/],
          ["wrong", /^Out of date on local, AGE module fftw\/3.3 .*fftw\/4.0 · Show the place$/],
        ]) {
          await page.goto(`${url}${route}/`);
          assert.match(await heading(page), expected);
          colours.add(await page.locator(".guide-summary .verdict").evaluate((one) => getComputedStyle(one).color));
          assert.equal(await page.getByRole("link", { name: "Script" }).count(), +["whole", "some"].includes(route));
          assert((await page.evaluate(() => document.documentElement.scrollWidth)) <= screen.viewport.width);
          if (!site.search) await assertAccessible(page);
        }
        assert.equal(colours.size, 4);

        await page.getByRole("link", { name: "Show the place" }).click();
        const notice = page.locator(".claim-notice:target");
        assert.match(await words(notice), /^Out of date ?: module fftw\/3.3 .*fftw\/4.0$/);
        assert.equal(await codeAbove(notice), "module load gcc/12\nmodule load fftw/3.3\n./solve");
        assert.equal((await page.locator("pre .runbook-false").allInnerTexts()).join(""), "fftw/3.3");
        const above = (all) =>
          all
            .slice(1)
            .map((one) => (one.closest("tr, .runbook-evidence:not(td > *)") ?? one).previousElementSibling.innerText);
        const others = (await page.locator(".claim-notice").evaluateAll(above)).map((text) =>
          text.replace(/\s+/g, " ").trim(),
        );
        assert.deepEqual(others, ["The fftw/3.3 module has the library.", "fftw/3.3 Transforms"]);

        await page.clock.setFixedTime(Date.now() + 3 * 86_400_000);
        await page.reload();
        assert.match(await heading(page), /^Out of date/);
        await page.goto(`${url}none/`);
        assert.match(await heading(page), /^Stale/);
        await page.goto(`${url}whole/`);
        assert.match(await words(page.locator(".skip-notice")), /^Not run ?: it is for your laptop$/);
        assert.equal(await codeAbove(page.locator(".skip-notice")), "scp a ruby:");
      };
      await visit(url, read, screen);
    }
  });
}

test("serve follows a new audit, and the status page finds its false claims", async () => {
  const project = create(SITES["runbook's theme"]);
  const url = await project.serve();
  await visit(`${url}none/`, async (page) => {
    assert.equal(await page.locator(".guide-summary").count(), 0);
    fs.rmSync(path.join(project.options.env.MODULEPATH, "gcc"), { recursive: true });
    project.run("audit", 1);
    await page.locator(".claim-notice").waitFor();
    assert.match(await (await page.request.get(`${url}badges/none.svg`)).text(), /out of date/);
    await page.goto(`${url}status/?state=newly-out-of-date&text=gcc`);
    assert.match(await words(page.locator(".status-group:visible summary")), /^3 pages: module gcc\/12 /);
    assert.deepEqual(await page.locator("tbody th > a:visible").allInnerTexts(), ["None", "Some", "Wrong"]);
    await assertAccessible(page);
  });
});
