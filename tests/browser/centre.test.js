// What readers do in a centre's own site: two clusters, instant navigation, copy buttons, search and a dark switch.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { MKDOCS, TOOLS, build } from "./builders.js";
import { Project, step, visit } from "./project.js";

/** The step in the tab fails on `owens`. */
const SETTINGS = 'primary = "ruby"\n[cluster.ruby]\nsetup = "ON=ruby"\n[cluster.owens]\nsetup = "ON=owens"\n';
const [FIRST, IN_TAB] = ["echo first", "test $ON = ruby"];
const indented = (text, by = "    ") => text.replace(/^(?=.)/gm, by);

const MARKDOWN = `# Jobs\n\n${step("run", FIRST, "bash")}=== "Laptop"\n\n    Nothing.\n\n=== "Cluster"\n
${indented(step("run", IN_TAB, "bash"))}`;

const rstStep = (command) => `.. runbook: run\n\n.. code-block:: bash\n\n   ${command}\n\n`;
const RST = `Jobs\n====\n\n${rstStep(FIRST)}.. list-table::\n\n   * - Some words\n     - In a cell:\n
${indented(rstStep("echo in a cell of a table"), "       ")}.. tabs::\n\n   .. code-tab:: python\n\n      pass\n
   .. runbook: run\n\n   .. code-tab:: bash\n\n      echo from a $((1 + 1))nd tab\n
.. tab-set::\n\n   .. tab-item:: Laptop\n\n      Nothing.\n\n   .. tab-item:: Cluster\n\n${indented(rstStep(IN_TAB), "      ")}`;

const material = (command, name, settings) => ({
  files: (url) => ({
    "docs/index.md": "# Home\n",
    "docs/jobs.md": MARKDOWN,
    "docs/other.md": `# Other\n\n${step("run cluster=ruby", "echo other", "bash")}`,
    [name]: settings(url),
  }),
  command,
  route: "jobs/",
  copy: "button[data-clipboard-target]",
  darken: (page) => page.locator('label[title="Dark"]').click(),
  isInstant: true,
});

const YAML = (
  url,
) => `site_url: ${url}\n${MKDOCS.replace("  font:", "  features: [navigation.instant, content.code.copy]\n  font:")}\
  - runbook_docs.markdown\n`;

const TOML = (url) => `[project]\nsite_name = "Centre"\nsite_url = "${url}"
[project.theme]\nfont = false\nfeatures = ["navigation.instant", "content.code.copy"]
[[project.theme.palette]]\nscheme = "default"\ntoggle = { icon = "lucide/sun", name = "Dark" }
[[project.theme.palette]]\nscheme = "slate"\ntoggle = { icon = "lucide/moon", name = "Light" }
[project.markdown_extensions]\npymdownx.superfences = {}\npymdownx.tabbed.alternate_style = true
"runbook_docs.markdown" = {}\n`;

const sphinx = (theme, darken) => ({
  files: () => ({
    "docs/index.rst": "Home\n====\n\n.. toctree::\n\n   jobs\n",
    "docs/jobs.rst": RST,
    "docs/conf.py": `project = "Centre"\nhtml_theme = "${theme}"
html_context = {"default_mode": "auto"}
extensions = ["sphinx_design", "sphinx_tabs.tabs", "sphinx_copybutton", "runbook_docs.sphinx"]\n`,
  }),
  command: "sphinx-build -q -W docs site",
  route: "jobs.html",
  copy: "button.copybtn",
  darken,
});

const SITES = {
  Material: material("mkdocs build -q --strict", "mkdocs.yml", YAML),
  "Zensical with zensical.toml": material("zensical build --strict", "zensical.toml", TOML),
  Furo: sphinx("furo", (page) => page.locator(".theme-toggle:visible").first().click()),
  PyData: sphinx("pydata_sphinx_theme", (page) => page.evaluate(() => localStorage.setItem("mode", "dark"))),
  "Read the Docs": sphinx("sphinx_rtd_theme"),
};

/** Zensical's own timers complain when the clock jumps. */
const WITH_A_FALSE_CLOCK = { expected: /^executing a cancelled action/ };

const read = (project, name) => fs.readFileSync(path.join(project.root, name), "utf8");
const picker = (page) => page.locator(".cluster-picker select");

/** How light the text of `element` is, and the first background behind it. Each is between 0 and 1. */
const lightness = (element) =>
  element.evaluate((inner) => {
    const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const paint = (colours) => {
      for (const colour of colours) Object.assign(pixel, { fillStyle: colour }).fillRect(0, 0, 1, 1);
      return pixel.getImageData(0, 0, 1, 1).data[1] / 255;
    };
    const backgrounds = [];
    for (let at = inner; at; at = at.parentElement) backgrounds.unshift(getComputedStyle(at).backgroundColor);
    return { behind: paint(["white", ...backgrounds]), text: paint([getComputedStyle(inner).color]) };
  });

for (const [name, site] of Object.entries(SITES)) {
  test(`${name}: a reader copies, switches clusters, follows a failure and searches`, async () => {
    const project = new Project({ "runbook.toml": SETTINGS });
    const top = await project.host("site");
    for (const [file, text] of Object.entries(site.files(top))) project.write(file, text);
    project.run("verify --cluster ruby");
    project.run("verify --cluster owens jobs", 1);
    build(project, site.command);
    const index = ["searchindex.js", "search/search_index.json", "search.json"].map((file) => `site/${file}`);
    const searched = read(
      project,
      index.find((file) => fs.existsSync(path.join(project.root, file))),
    );
    assert.match(searched, /first/);
    assert.doesNotMatch(searched, /verifi|took|exit|owen|histor|\butc/i);

    await visit(
      top + site.route,
      async (page) => {
        await page.clock.install();
        await page.reload();
        const [first, last] = [page.locator(".guide-step").first(), page.locator(".guide-step").last()];
        await first.hover();
        await first.locator(site.copy).click();
        assert.equal((await page.evaluate(() => navigator.clipboard.readText())).trim(), FIRST);

        assert.equal(await last.isVisible(), false);
        await page.getByRole("link", { name: "Show the step" }).click();
        await last.getByText("Error:").waitFor();
        // Material may load the page anew meanwhile.
        await picker(page).locator("[value=owens]:checked").waitFor({ state: "attached" });
        await page.reload();
        await last.getByText("Error:").waitFor();

        if (site.isInstant) {
          await page.evaluate(() => (window.isSameWindow = true));
          await page.locator(".md-nav--primary").getByRole("link", { name: "Other" }).click();
          await page.getByText("echo other").waitFor();
          await page.clock.runFor(61_000);
          assert(await page.evaluate(() => window.isSameWindow));
          assert.equal(await first.locator(".verdict:visible").innerText(), "Verified");
          await page.locator(".md-nav--primary").getByRole("link", { name: "Jobs" }).click();
          await picker(page).waitFor();
        } else {
          assert((await page.locator("td .guide-step").boundingBox()).width > 150);
          const output = page.locator("samp:visible", { hasText: "from a 2nd tab" });
          assert.equal(await output.count(), 0);
          await page.getByRole("tab", { name: "Bash" }).click();
          await output.waitFor();
        }
        await picker(page).selectOption("ruby");
        await page.clock.runFor(61_000);
        assert.equal(await last.getAttribute("data-verdict"), "pass");
        assert.equal(new URL(page.url()).searchParams.get("cluster"), "ruby");

        if (!site.darken) return;
        await site.darken(page);
        await page.goto(`${top}${site.route}?cluster=owens#step:${site.isInstant ? 2 : 4}`);
        await page.reload();
        await last.getByText("Error:").waitFor();
        if (!site.isInstant) await page.getByRole("tab", { name: "Bash" }).click();
        for (const words of await page.locator(".guide-step :is(.evidence span, samp, .step-notice p):visible").all()) {
          const { behind, text } = await lightness(words);
          assert(text - behind > 0.35, `${await words.innerText()}: ${text} on ${behind}`);
        }
        await page.getByRole("link", { name: "History", exact: true }).click();
        await page.waitForURL(/history/);
        assert.match(await page.title(), /^History of Jobs · Centre$/);
        assert((await lightness(page.locator("h1"))).behind < 0.2);
      },
      WITH_A_FALSE_CLOCK,
    );
  });
}

test("a blog's posts and translated pages get their styles and their own address", async () => {
  const guide = (title) => `# ${title}\n\n${step("run", FIRST, "bash")}`;
  const sites = [
    ["[blog]", "blog/2026/01/02/news/", { "docs/blog/posts/a.md": `---\ndate: 2026-01-02\n---\n${guide("News")}` }],
    [
      "[{i18n: {languages: [{locale: en, name: en, default: true}, {locale: fi, name: fi}]}}]",
      "fi/jobs/",
      { "docs/jobs.md": "# Jobs\n", "docs/jobs.fi.md": guide("Työt") },
    ],
  ];
  for (const [plugins, route, files] of sites) {
    const settings = `${MKDOCS}  - runbook_docs.markdown\nplugins: ${plugins}\n`;
    const project = new Project({ "mkdocs.yml": settings, "docs/index.md": "# Home\n", ...files });
    project.run("verify");
    build(project, "mkdocs build -q --strict");
    const top = await project.host("site");
    await visit(
      top + route,
      async (page) => {
        assert.match(await page.locator(".guide-summary").innerText(), /just now/);
        await page.getByRole("link", { name: "All pages" }).click();
        assert.equal(await page.locator("tbody th > a").evaluate((link) => link.href), top + route);
        if (plugins === "[blog]") await page.goto(`${top}blog/`);
        // Material looks for a sitemap beside each translation.
      },
      { expected: /sitemap\.xml$/ },
    );
  }
});

test("sphinx-multiversion shows each version's own evidence", () => {
  const conf = 'extensions = ["sphinx_multiversion", "runbook_docs.sphinx"]\n';
  const project = new Project({ "docs/conf.py": conf, "docs/index.rst": `Jobs\n====\n\n${rstStep(FIRST)}` });
  const commit = "git add -A; git -c user.name=a -c user.email=a@example.org commit -qm a";
  project.shell(`echo site >.gitignore; touch runbook.toml; git init -qb main; ${commit}; git tag v1`);
  project.run("verify");
  project.shell(commit);
  project.options.env.PYTHONPATH = path.join(TOOLS, "../sphinx-8");
  build(project, "sphinx-multiversion docs site");
  assert.match(read(project, "site/main/index.html"), /data-verdict="pass"/);
  assert.match(read(project, "site/v1/index.html"), /data-verdict="unverified"/);
});

test("every kind of error in a directive fails a strict build", () => {
  const pages = [
    step("run sampel", FIRST, "bash"),
    step("rnu", FIRST, "bash"),
    "<!-- runbook: run -->\n\nNo block.\n",
    "<!-- runbook: run\n```bash\nls\n```\n",
    "<!-- runbook: run -->\n```bash\nls\n",
    "<!-- runbook: run -->\n\n    ls\n",
    step("run", "$ echo 'open"),
    step("run copy=missing", FIRST, "bash"),
    step("ignore no-such-code", FIRST, "bash"),
  ];
  const files = Object.fromEntries(pages.map((text, number) => [`docs/bad${number}.md`, `# Bad\n\n${text}`]));
  const project = new Project({ "mkdocs.yml": `${MKDOCS}  - runbook_docs.markdown\n`, ...files });
  const said = build(project, "mkdocs build --strict", 1);
  for (const file of Object.keys(files)) assert(said.includes(file), `${file}: ${said}`);
});

test("the menu is that of awesome-nav and awesome-pages", async () => {
  const pages = ["index", "a", "b", "z", "hidden/h", "jobs/one", "jobs/two", "jobs/three", "news/1", "news/2"];
  for (const [plugin, name, rest, newestFirst] of [
    ["awesome-nav", ".nav.yml", '"*"', "sort: {direction: desc}"],
    ["awesome-pages", ".pages", "...", "order: desc"],
  ]) {
    const project = new Project({
      ...Object.fromEntries(pages.map((page) => [`docs/${page}.md`, `# Page ${page}\n`])),
      "mkdocs.yml": `${MKDOCS}plugins: [${plugin}]\n`,
      [`docs/${name}`]: `nav:\n- index.md\n- jobs\n- First: z.md\n- ${rest}\n- More:\n  - a.md\n`,
      [`docs/jobs/${name}`]: `title: Running jobs\nnav: [two.md, one.md]\n`,
      [`docs/hidden/${name}`]: "hide: true\n",
      [`docs/news/${name}`]: `${newestFirst}\n`,
    });
    build(project, "mkdocs build -q");
    const menus = [];
    for (const [top, selector] of [
      [await project.host("site"), ".md-nav--primary .md-nav__item > .md-nav__link .md-ellipsis"],
      [await project.publish(), ".site-nav li > :is(a, span, summary), .site-nav summary"],
    ]) {
      await visit(top, async (page) => {
        const titles = await page.locator(selector).allTextContents();
        menus.push([...new Set(titles.map((title) => title.trim()))].filter((title) => title !== "Status"));
      });
    }
    assert(menus[0].includes("Running jobs"));
    assert.deepEqual(menus[1], menus[0]);
  }
});
