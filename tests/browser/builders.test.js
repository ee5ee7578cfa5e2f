// The evidence in a site that real Sphinx, MkDocs or Zensical builds, with the extensions from the installed wheel.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { test } from "node:test";

import { MKDOCS, TOOLS, build } from "./builders.js";
import { Project, step, visit } from "./project.js";

const MARKUP = '<img src=x onerror="document.title=1"></div> *a* {{ b }}';
const [GREEN, RED, AMBER] = [0, 1, 2];
/** The theme's colours for a pass, a failure and a stale step. */
const TONES = {
  light: ["rgb(17, 107, 54)", "rgb(185, 31, 43)", "rgb(133, 84, 0)"],
  dark: ["rgb(98, 210, 143)", "rgb(255, 146, 154)", "rgb(238, 188, 92)"],
};

// Each guide has the same four steps: one with its output below it, one in a tab, one that fails on demand, and one
// that is edited after the run.
const RST = `Jobs
====

.. runbook: run

.. code-block:: bash
   :caption: Its title
   :linenos:

   cat $ROOT/markup

.. runbook: output

.. code-block:: text

   ${MARKUP}

.. tab-set::

   .. tab-item:: Owens

      Nothing.

   .. tab-item:: Ruby

      .. runbook: run fill='NAME=>not-for-readers'

      Type::

         $ echo in a tab
         in a tab

.. tabs::

   .. tab:: Only

      .. runbook: run

      .. literalinclude:: /fails.sh

.. runbook: reset

.. runbook: run

::

   echo edited-later
`;

const MYST = `# Jobs

% runbook: run
\`\`\`bash
cat $ROOT/markup
\`\`\`

\`\`\`\`\`{tab-set}
\`\`\`\`{tab-item} Owens
Nothing.
\`\`\`\`
\`\`\`\`{tab-item} Ruby
<!-- runbook: run fill='NAME=>not-for-readers' -->
\`\`\`{code-block} console
$ echo in a tab
in a tab
\`\`\`
\`\`\`\`
\`\`\`\`\`

\`\`\`{eval-rst}
.. runbook: run

.. literalinclude:: /fails.sh
\`\`\`

% runbook: reset
% runbook: run
\`\`\`bash
echo edited-later
\`\`\`
`;

const MARKDOWN = `# Jobs

An example is no step: \`<!-- runbook: run -->\`

<!-- runbook: run -->
\`\`\`bash title="Its title" linenums="1"
cat $ROOT/markup
\`\`\`

=== "Owens"

    Nothing.

=== "Ruby"

    <!-- runbook: run fill='NAME=>not-for-readers' -->
    \`\`\`console
    $ echo in a tab
    in a tab
    \`\`\`

<!-- runbook: run -->
\`\`\`bash
test ! -e $ROOT/broken
\`\`\`

<!-- runbook: reset -->
<!-- runbook: run -->
\`\`\`bash
echo edited-later
\`\`\`
`;

const sphinx = (theme, name, text, builder) => ({
  guide: `docs/jobs/${name}`,
  files: {
    [`docs/jobs/${name}`]: text,
    "docs/index.rst": "Centre\n======\n\n.. toctree::\n\n   jobs/guide\n\nNo step::\n\n   ls\n",
    "docs/fails.sh": "test ! -e $ROOT/broken\n",
  },
  settings: (extension) => [
    "docs/conf.py",
    `html_theme = "${theme}"\nextensions = ["myst_parser", "sphinx_design", "sphinx_tabs.tabs", ${extension ? '"runbook_docs.sphinx"' : ""}]\n`,
  ],
  build: `sphinx-build -q -W -b ${builder} docs site`,
  route: builder === "html" ? "jobs/guide.html" : "jobs/guide/",
  schemes: theme === "furo" ? ["light", "dark"] : ["light"],
});

const markdown = (build, again) => ({
  guide: "docs/jobs/guide.md",
  files: { "docs/jobs/guide.md": MARKDOWN, "docs/index.md": "# Centre\n\n```\nls\n```\n" },
  settings: (extension) => ["mkdocs.yml", MKDOCS + (extension ? "  - runbook_docs.markdown\n" : "")],
  build,
  again,
  route: "jobs/guide/",
  schemes: ["light", "dark"],
});

const SITES = {
  "Sphinx with the Read the Docs theme": sphinx("sphinx_rtd_theme", "guide.rst", RST, "html"),
  "Sphinx with Furo and MyST": sphinx("furo", "guide.md", MYST, "dirhtml"),
  "MkDocs with Material": markdown("mkdocs build -q --strict", "mkdocs build -q --dirty"),
  Zensical: markdown("zensical build --strict"),
};

const read = (project, name) => fs.readFileSync(path.join(project.root, name), "utf8");
const verdicts = (page) => page.locator("[data-verdict]").evaluateAll((all) => all.map((one) => one.dataset.verdict));
const colour = (element) => element.evaluate((one) => getComputedStyle(one).color);

/**
 * The files below `directory` that hold `text`.
 * @param {Project} project
 * @param {string} directory
 * @param {string} text
 * @returns {string[]}
 */
function holding(project, directory, text) {
  const names = fs.readdirSync(path.join(project.root, directory), { recursive: true });
  const files = names.map((name) => `${directory}/${name}`);
  return files.filter(
    (name) => fs.statSync(path.join(project.root, name)).isFile() && read(project, name).includes(text),
  );
}

function create(site, extension = true) {
  const [name, settings] = site.settings(extension);
  return new Project({ ...site.files, [name]: settings, "runbook.toml": 'max_age = "2d"\n', markup: `${MARKUP}\n` });
}

for (const [name, site] of Object.entries(SITES)) {
  test(`${name} shows each step's evidence, and follows the records`, async () => {
    const project = create(site);
    project.run("verify");
    build(project, site.build);
    const url = (await project.host("site")) + site.route;
    const front = read(project, "site/index.html");
    assert.doesNotMatch(front, /runbook|guide-status/);
    assert.deepEqual(holding(project, "site", "not-for-readers"), []);

    await visit(url, async (page) => {
      assert.deepEqual(await verdicts(page), ["pass", "pass", "pass", "pass"]);
      assert.match(await page.locator(".guide-summary").innerText(), /Verified\s+on local, just now\s+4 steps passed/);
      assert.equal(await page.locator(".step-output samp:visible").first().innerText(), MARKUP);
      assert.equal(await page.locator("img[src=x]").count(), 0);
      await page.locator(".guide-step summary").first().click();
      await page.locator(".guide-step dt", { hasText: "Took" }).first().waitFor();

      await page.clock.setFixedTime(Date.now() + 3 * 86_400_000);
      await page.reload();
      assert.deepEqual(await verdicts(page), ["stale", "stale", "stale", "stale"]);
      await page.getByRole("link", { name: "All pages" }).click();
      await page.getByRole("heading", { name: "Status", exact: true }).waitFor();
      assert.equal(await page.locator("tbody th > a").evaluate((link) => link.href), url);
    });

    // Only a record changes before this build.
    project.write("broken", "");
    project.run("verify", 1);
    build(project, site.again ?? site.build);
    await visit(url, async (page) => assert.deepEqual(await verdicts(page), ["pass", "pass", "fail", "pass"]));
    assert.match(read(project, "site/guide-status/badges/jobs/guide.svg"), /failed/);

    project.write(site.guide, read(project, site.guide).replace("edited-later", "edited"));
    build(project, site.build);
    for (const colorScheme of site.schemes) {
      const check = async (page) => {
        assert.deepEqual(await verdicts(page), ["pass", "pass", "fail", "stale"]);
        const [, inTab, failed, stale] = await page.locator(".guide-step .verdict").all();
        assert.equal(await inTab.isVisible(), false);
        await page.locator("label", { hasText: "Ruby" }).click();
        for (const [label, text, tone] of [
          [inTab, "Verified", GREEN],
          [failed, "Failed", RED],
          [stale, "Stale", AMBER],
        ]) {
          await label.waitFor();
          assert.deepEqual([await label.innerText(), await colour(label)], [text, TONES[colorScheme][tone]]);
        }
      };
      await visit(url, check, { colorScheme });
    }
  });
}

test("Sphinx writes other formats and other pages as it does without the extension", () => {
  const site = SITES["Sphinx with the Read the Docs theme"];
  const [without, withIt] = [false, true].map((extension) => {
    const project = create(site, extension);
    project.run("verify");
    build(project, site.build);
    build(project, "sphinx-build -q -W -b pseudoxml -d site/.doctrees docs tree");
    const tree = read(project, "tree/jobs/guide.pseudoxml")
      .replaceAll(project.root, "")
      .replace("fill='NAME=>not-for-readers'", "...");
    return [read(project, "site/index.html"), tree, fs.readdirSync(path.join(project.root, "tree"))];
  });
  assert.deepEqual(withIt, without);
});

test("a block that the builder changes gets no verdict, and a strict build says so", () => {
  const project = create(SITES["MkDocs with Material"]);
  project.run("verify");
  project.write("hook.py", "def on_page_markdown(text, **_):\n    return text.replace('cat $ROOT', 'rm $ROOT')\n");
  project.write("mkdocs.yml", `${read(project, "mkdocs.yml")}hooks: [hook.py]\n`);
  assert.match(build(project, "mkdocs build --strict", 1), /jobs\/guide.md: this page is built with other code/);
  assert.doesNotMatch(read(project, "site/jobs/guide/index.html"), /data-verdict|guide-summary/);
  for (const text of ["not-for-readers", "cat $ROOT"]) assert.deepEqual(holding(project, "site", text), []);
});

const VALUES = "fill='NAME=>privatevalue' answer='Which?=>privatevalue'";

test("Sphinx publishes no value of a directive, in any format or copy", () => {
  const project = new Project({
    "docs/conf.py": 'project = "Centre"\nextensions = ["myst_parser", "runbook_docs.sphinx"]\n',
    "docs/index.rst": `Centre\n======\n\n.. toctree::\n\n   bad\n   myst\n\n:download:\`Source <myst.md>\`\n
.. note::\n\n   .. runbook: defaults ${VALUES}\n      fill='B=>privatevalue'\n\n.. include:: part.inc\n
An example::\n\n   .. runbook: run fill='A=>example'\n`,
    "docs/part.inc": `.. runbook: defaults ${VALUES}\n`,
    "docs/bad.md": `# Bad\n\n${step(`run no-such-option ${VALUES}`, "$ ls")}`,
    "docs/myst.md": `# MyST\n\n% runbook: defaults ${VALUES}\n\n<!-- runbook: defaults ${VALUES} -->\n\n${step(`run ${VALUES}`, "$ ls")}`,
  });
  for (const builder of ["html", "html", "singlehtml", "json", "man", "xml"]) {
    build(project, `sphinx-build -q -b ${builder} docs site/${builder}`);
  }
  assert.deepEqual(holding(project, "site", "privatevalu"), []);
  assert.match(read(project, "site/html/_sources/index.rst.txt"), /defaults fill=\.\.\.\n {6}\.\.\.\n[^]*'A=>example'/);
  assert.match(read(project, "site/html/myst.html"), /data-verdict="unverified"/);
});

for (const command of ["mkdocs build -q", "zensical build"]) {
  test(`${command} publishes no value of a directive, also from a page that shows no evidence`, () => {
    const project = new Project({
      "mkdocs.yml": `${MKDOCS}  - pymdownx.snippets\n  - runbook_docs.markdown\n`,
      "docs/index.md": `# Centre\n\n<!-- runbook: defaults ${VALUES} -->\n\n<!-- Ours. -->\n\n--8<-- "part.md"\n`,
      "part.md": step(`run ${VALUES}`, "$ ls"),
      "docs/bad.md": `# Bad\n\n${step(`run no-such-option ${VALUES}`, "$ ls")}<!-- runbok: run ${VALUES} -->\n`,
    });
    build(project, command);
    assert.deepEqual(holding(project, "site", "privatevalue"), []);
    assert.match(read(project, "site/index.html"), /<!-- Ours. -->/);
  });
}

test("a step that Sphinx does not show is in no download", () => {
  const inside = (directive, words, kind = "run") =>
    `.. ${directive}\n\n   .. runbook: ${kind}\n\n   ::\n\n      echo ${words}\n\n`;
  const project = new Project({
    "docs/conf.py": `extensions = ["sphinx.ext.ifconfig", "sphinx.ext.todo", "runbook_docs.sphinx"]
exclude_patterns = [] if "staff" in tags else ["sta" + "ff.rst"]\n`,
    "docs/index.rst": [
      "Centre\n======\n\n",
      inside("only:: html", "for-all"),
      inside("only:: staff", "staff-only"),
      inside("only:: staff", "staff-file", "file notes.sh"),
      inside("ifconfig:: release == 'next'", "next-only"),
      inside("todo::", "todo-only"),
    ].join(""),
    "docs/staff.rst": `:orphan:\n\n${inside("note::", "staff-page")}`,
  });
  const downloads = (options) => {
    build(project, `sphinx-build -q ${options} docs site`);
    const texts = ["for-all", "staff-only", "staff-file", "staff-page", "next-only", "todo-only"];
    return texts.filter((text) => holding(project, "site/guide-status", text).length > 0);
  };
  assert.deepEqual(downloads("-t staff"), ["for-all", "staff-only", "staff-file", "staff-page"]);
  assert.deepEqual(downloads("-j 2"), ["for-all"]);
  // This build writes no page.
  assert.deepEqual(downloads("-j 2"), ["for-all"]);
  assert.deepEqual(downloads("-D release=next"), ["for-all", "next-only"]);
});

test("Zensical keeps no verdict in its cache, however it ends", async () => {
  const project = create(SITES.Zensical);
  const shown = () => read(project, "site/jobs/guide/index.html").match(/(?<=data-verdict=")\w+/g)?.[2];
  for (const [signal, before, after] of [
    ["SIGINT", "pass", "fail"],
    ["SIGKILL", "fail", "pass"],
  ]) {
    if (before === "pass") project.run("verify");
    const free = net.createServer().listen(0, "127.0.0.1");
    await once(free, "listening");
    const address = `127.0.0.1:${free.address().port}`;
    await once(free.close(), "close");
    fs.rmSync(path.join(project.root, "site"), { recursive: true, force: true });
    const server = spawn(path.join(TOOLS, "zensical"), ["serve", "-a", address], {
      ...project.options,
      stdio: "ignore",
    });
    const ended = once(server, "exit");
    try {
      const deadline = Date.now() + 60_000;
      while (!fs.existsSync(path.join(project.root, "site/jobs/guide/index.html")) || shown() !== before) {
        assert(Date.now() < deadline, "the page was never served");
        await new Promise((resume) => setTimeout(resume, 50));
      }
    } finally {
      server.kill(signal);
      await ended;
    }
    if (after === "fail") project.write("broken", "");
    else fs.rmSync(path.join(project.root, "broken"));
    project.run("verify", after === "fail" ? 1 : 0);
    build(project, "zensical build");
    assert.equal(shown(), after);
  }
});
