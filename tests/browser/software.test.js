// A software list, and the verdicts of tables and facts, in runbook's theme and in the other builders' pages.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { SCREENS, assertAccessible } from "./accessibility.js";
import { MKDOCS, build } from "./builders.js";
import { Project, copied, step, visit } from "./project.js";

const LIST = "# Software\n\n<!-- runbook: table software -->\n";
const FACTS = `# Limits

<!-- runbook: fact "100 GB" command="cat $ROOT/quota" -->
Your home holds 100 GB,
and no more.

<!-- runbook: fact "5" command="echo 5" -->

| Thing | Limit |
|---|---|
| Logins | 5 |
| Jobs | 9 |

${step("run", "printf 'Ranks,Result\\n1,one\\n2,two\\n'", "bash")}<!-- runbook: output table -->
`;

const EXTENSION = "  - runbook_docs.markdown\n";
const INSTANT =
  "site_url: http://127.0.0.1/centre/docs/\n" + MKDOCS.replace("  font:", "  features: [navigation.instant]\n  font:");
const SPHINX =
  'html_theme = "furo"\nextensions = ["myst_parser", "runbook_docs.sphinx"]\nsuppress_warnings = ["toc"]\n';
const BUILDERS = {
  theme: { settings: {} },
  Sphinx: { settings: { "docs/conf.py": SPHINX }, command: "sphinx-build -q -W -b dirhtml docs site" },
  MkDocs: { settings: { "mkdocs.yml": INSTANT + EXTENSION }, command: "mkdocs build --strict" },
  Zensical: { settings: { "mkdocs.yml": MKDOCS + EXTENSION }, command: "zensical build" },
};

function verified(settings) {
  const cluster = (name) => `[cluster.${name}]\nenv = ["ROOT"]\nsetup = "export MODULEPATH=$ROOT/${name}"\n`;
  const project = new Project({
    ...settings,
    "runbook.toml": `primary = "ruby"\n${cluster("owens")}${cluster("ruby")}`,
    "docs/index.md": "# Centre\n\nSee [the list](software.md).\n",
    "docs/software.md": LIST,
    "docs/limits.md": FACTS,
    "docs/fft.md": "# Spectra\n\n```bash\nmodule load gcc fftw\n```\n",
    quota: "100 GB\n",
    "ruby/gcc/12.lua": 'prepend_path("MODULEPATH", os.getenv("ROOT") .. "/gcc12")',
    "ruby/R/4.lua": 'whatis("Description: <img src=x onerror=alert(1)> *Statistics*")',
    "ruby/old/1.lua": "",
    "gcc12/fftw/3.10.lua": 'whatis("Description: Fourier transforms")\nwhatis("URL: https://fftw.org")',
    "owens/fftw/3.10.lua": "",
    "owens/fftw/3.3.lua": "",
  });
  for (let number = 1; number <= 120; number++) project.write(`ruby/app${number}/1.lua`, 'whatis("A solver")');
  project.run("verify software.md --cluster ruby --update");
  fs.rmSync(path.join(project.root, "ruby/old"), { recursive: true });
  project.run("verify software.md --cluster owens --update");
  project.run("verify --cluster ruby --update");
  project.run("verify software.md --cluster owens");
  project.write("quota", "200 GB\n");
  project.run("verify limits.md --cluster ruby", 3);
  return project;
}

const names = (page) => page.locator("table[data-software] tbody td:first-child").allInnerTexts();
const said = async (locator) => (await locator.innerText()).replace(/\s+/g, " ");

for (const [name, { settings, command }] of Object.entries(BUILDERS)) {
  const project = verified(settings);
  if (command) build(project, command);
  const site = await (command ? project.host("site") : project.publish());
  // Instant navigation follows only the addresses that the sitemap has.
  const sitemap = path.join(project.root, "site/sitemap.xml");
  if (name === "MkDocs")
    fs.writeFileSync(sitemap, fs.readFileSync(sitemap, "utf8").replaceAll("http://127.0.0.1/centre/docs/", site));

  test(`a reader filters the list and copies a line by keyboard (${name})`, () =>
    visit(site, async (page) => {
      await page.evaluate(() => (window.isSameDocument = true));
      await page.getByRole("link", { name: "the list" }).click();
      await page.locator(".software-version").first().waitFor();
      assert.equal(await page.evaluate(() => window.isSameDocument), name === "MkDocs" || undefined);
      assert.equal(await said(page.locator(".software-bar [role=status]")), "123 packages, the first 100 shown");
      await page.getByRole("button", { name: "Show all" }).click();
      assert.equal((await names(page)).length, 123);

      await page.keyboard.type("r");
      assert.equal((await names(page))[0], "R");
      assert.match(await said(page.locator("tbody tr").first()), /<img src=x onerror=alert\(1\)> \*Statistics\*/);
      await page.getByRole("searchbox", { name: "Filter the software" }).fill("fftw/3.10");
      assert.deepEqual(await names(page), ["fftw"]);
      // Past the feed, the name and version 3.3. A table that scrolls takes the focus too.
      while ((await page.evaluate(() => document.activeElement.title)) !== "How to load fftw/3.10")
        await page.keyboard.press("Tab");
      await page.keyboard.press("Enter");
      await page.keyboard.press("Enter");
      const lines = page.locator(".software-lines");
      await lines.getByText("Copied").waitFor();
      assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "module load gcc/12 fftw/3.10");

      await page.getByTitle("How to load fftw/3.3").click();
      assert.equal(await said(lines), "Not on ruby. On owens: Copy module load fftw/3.3");
      await page.getByTitle("How to load fftw", { exact: true }).click();
      await page.locator(".cluster-picker select").selectOption("owens");
      assert.equal(await copied(page, lines), "module load fftw/3.10");
      await page.keyboard.press("Escape");
      assert.equal(await lines.count(), 0);
      await page.locator("table").getByRole("link", { name: "Spectra" }).click();
      await page.waitForURL(/fft\/$/);
    }));

  test(`without scripts the list is a whole table, with its verdict and its feed (${name})`, () =>
    visit(
      `${site}software/`,
      async (page) => {
        assert.equal(await page.locator("tbody tr").count(), 123);
        assert.equal(await page.getByRole("cell", { name: "gcc/12 for 3.10 (ruby)" }).count(), 1);
        assert.match(
          await said(page.locator(".guide-standings")),
          /^Checked on ruby, .* 1 table agrees with the cluster · no command was run$/,
        );
        assert.equal(await page.locator(".guide-summary .download-link").count(), 0);
        assert.match(await said(page.locator(".guide-stated")), /^Checked on ruby, on [-\d]+$/);
        const link = await page.getByRole("link", { name: "Feed of changes" }).getAttribute("href");
        const feed = await (await fetch(new URL(link, page.url()))).text();
        assert.deepEqual(feed.match(/(?<=<entry>.*<title>)[^<]*/g), ["On ruby: removed old/1"]);
      },
      { javaScriptEnabled: false },
    ));

  test(`facts have their verdicts, and output that is a table is shown once (${name})`, () =>
    visit(`${site}limits/`, async (page) => {
      const summary = /^Output changed on ruby, .* 1 step passed, 1 fact differs from the cluster, 1 fact agrees with/;
      assert.match(await said(page.locator(".guide-standings")), summary);
      const [quota, logins] = await page.locator(".guide-stated").all();
      assert.match(await said(quota), /- 100 GB \+ 200 GB Differs on ruby, .* · 100 GB$/);
      await quota.locator("summary").click();
      assert.match(await said(quota), /Command cat \$ROOT\/quota/);
      assert.match(await said(logins), /^Checked on ruby, .* · 5$/);
      const top = async (locator) => (await locator.boundingBox()).y;
      const order = [page.getByText("and no more"), quota, page.getByRole("cell", { name: "Jobs" }), logins];
      const tops = await Promise.all(order.map(top));
      assert.deepEqual(
        tops,
        tops.toSorted((one, other) => one - other),
      );

      const raw = page.locator(".guide-step samp");
      assert.deepEqual([await raw.isVisible(), await page.getByRole("cell", { name: "two" }).count()], [false, 1]);
      await page.locator(".guide-step summary").click();
      assert.equal(await said(raw), "Ranks,Result 1,one 2,two");
      const script = await (
        await fetch(await page.locator(".guide-summary .download-link").evaluate((link) => link.href))
      ).text();
      assert.deepEqual([/printf/.test(script), /quota|echo 5/.test(script)], [true, false]);
    }));

  if (command) continue;

  for (const [screen, options] of Object.entries(SCREENS)) {
    test(`a link fills the filter in, and the list is accessible (${screen})`, () =>
      visit(
        `${site}software/?filter=fourier`,
        async (page) => {
          assert.deepEqual(await names(page), ["fftw"]);
          await page.getByTitle("How to load fftw/3.10").first().click();
          await assertAccessible(page);
        },
        options,
      ));
  }

  test("a search leads to a row that would not be among those shown (firefox)", () =>
    visit(`${site}software/?h=app119`, async (page) => assert.deepEqual(await names(page), ["app119"]), {
      browser: "firefox",
    }));

  test("a table that was edited by hand is stale", async () => {
    const list = fs.readFileSync(path.join(project.root, "docs/software.md"), "utf8");
    project.write("docs/software.md", list.replace("Fourier", "Laplace"));
    await visit(`${await project.publish()}software/`, async (page) => {
      assert.match(await said(page.locator(".guide-stated")), /^Stale on ruby/);
      assert.match(await said(page.locator(".guide-standings")), /^Stale on ruby/);
    });
  });
}

test("reStructuredText gets the same, and twin paragraphs each get their own verdict", async () => {
  const fact = (limit) => `.. runbook: fact "5" command="echo ${limit}"\n\nYou may run *5* jobs.\n\n`;
  const project = new Project({
    "docs/conf.py": SPHINX.replace("furo", "alabaster"),
    "runbook.toml": 'cluster.local = { env = ["ROOT"], setup = "export MODULEPATH=$ROOT/modules" }\n',
    "docs/index.rst": "Software\n========\n\n.. runbook: table software\n",
    "docs/limits.rst": `Limits\n======\n\n${fact(5)}${fact(6)}.. code-block:: bash\n\n   module load gcc\n`,
    "modules/gcc/12.lua": 'whatis("Description: `C` and *Fortran*")',
  });
  project.run("verify index.rst --update");
  project.run("verify limits.rst", 3);
  build(project, BUILDERS.Sphinx.command);
  await visit(await project.host("site"), async (page) => {
    await page.getByTitle("How to load gcc", { exact: true }).click();
    assert.equal(await copied(page, page.locator(".software-lines")), "module load gcc/12");
    assert.equal(await said(page.locator(".guide-stated .verdict")), "Checked");
    await page.locator("table").getByRole("link", { name: "Limits" }).click();
    await page.waitForURL(/limits/, { waitUntil: "load" });
    assert.deepEqual(await page.locator("p + .runbook-evidence .verdict").allInnerTexts(), ["Checked", "Differs"]);
  });
});
