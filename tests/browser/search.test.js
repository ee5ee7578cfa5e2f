import assert from "node:assert/strict";
import { test } from "node:test";

import { SCREENS, assertAccessible } from "./accessibility.js";
import { Project, search, step, testInEachBrowser, visit } from "./project.js";

const filler = "A line that only takes up room.\n\n".repeat(120);
const script = (name) =>
  `# ${name}\n\n${"```bash\n#SBATCH -N1\n#SBATCH -t5\n#SBATCH -n2\n#SBATCH -c4\n```\n\n".repeat(3)}`;
const project = new Project({
  "content/index.md": "# Home\n\nWe have quotas, and gres is a word here. Driver 13 came with cuda 0 days ago.\n",
  "content/quota.md": "# Quota\n\nHow much you may store, in Zürich too. Write <b>&lt;img src=x></b>.\n",
  "content/gpu.md": "# GPUs\n\nIntro.\n\n## Asking\n\n```bash\nsrun --gres=gpu:1 a\nmodule load cuda/13.0\n```\n",
  "content/hidden.md": "---\nsearch:\n  exclude: true\n---\n# Quota secrets\n",
  "content/slurm.md": `# Slurm\n\nSubmit with sbatch, and sbatch prints an id. Pass --cpus-per-task to it.\n\n${filler}`,
  "content/apps/gromacs.md": `${script("GROMACS")}It runs under [Slurm](../slurm.md), as does PyTorch.\n`,
  "content/apps/pytorch.md": `${script("PyTorch")}Ask in the forum about a scrum, or about [Slurm](../slurm.md).\n`,
  "content/trouble.md": `# Trouble\n\n## Jobs\n\nA task may be killed.\n\n${filler}=== "One"\n    Nothing.\n
=== "Two"\n    ??? note\n        \`\`\`\n        error: task 7 on nid001 was killed by the oom handler\n        \`\`\`\n\n${filler}`,
  "runbooks/link.md": `# Linking\n\n${step("run exit=2", "$ ls /opt/lib/libfftw3.so.$((1 + 2))")}`,
});
project.run("verify");
const site = await project.publish();
const folder = `file://${project.root}/public/index.html`;
const titles = (results) => results.locator("strong").allTextContents();

testInEachBrowser("a title outranks a mention, and a word is found while it is being typed", site, async (page) => {
  assert.deepEqual(await titles(await search(page, "quot")), ["Quota", "Home"]);
  assert.deepEqual(await titles(await search(page, "drivers")), ["Home"]);
  assert.deepEqual(await titles(await search(page, "ZÜRICH")), ["Quota"]);
  assert.deepEqual(await titles(await search(page, "nowhere")), []);
});

test("options and module versions outrank their parts, and lead to their section", () =>
  visit(site, async (page) => {
    for (const query of ["--gres", "cuda/13.0"]) {
      const best = (await search(page, query)).first();
      assert.equal(await best.getAttribute("href"), `${site}gpu/?h=${encodeURIComponent(query)}#asking`);
      assert.deepEqual(await best.locator("mark").allTextContents(), [query]);
    }
  }));

test("the page that explains a command outranks those whose scripts repeat it", () =>
  visit(site, async (page) => assert.equal((await titles(await search(page, "sbatch")))[0], "Slurm")));

testInEachBrowser("a misspelt word finds its page, also without a web server", folder, async (page) => {
  const meant = {
    gromcas: "GROMACS",
    grmcs: "GROMACS",
    ytorhc: "PyTorch",
    slrum: "Slurm",
    zlurn: "Slurm",
    lrm: "Slurm",
  };
  for (const [query, title] of Object.entries({ ...meant, "--cpus-per-tsak": "Slurm", "zurich stoer": "Quota" })) {
    assert.equal((await titles(await search(page, query)))[0], title, query);
  }
  const results = await search(page, "pytroch");
  assert.equal(await page.locator("dialog [role=status]").textContent(), "2 pages found for “pytorch”");
  assert.deepEqual(await results.locator("mark").allTextContents(), ["PyTorch", "PyTorch"]);
});

test("a word that the site has is not taken for a misspelling", () =>
  visit(site, async (page) => assert.deepEqual(await titles(await search(page, "scrum")), ["PyTorch"])));

test("a pasted error message finds the guide whose real output has it", () =>
  visit(site, async (page) => {
    const results = await search(page, "[n042] ls: cannot access '/u/ada/libfftw3.so.3': No such file or directory");
    assert.deepEqual(await titles(results), ["Linking"]);
  }));

testInEachBrowser("a result opens at the message that matched, inside a tab and a fold", site, async (page) => {
  await (await search(page, "error: task 12 on nid942 was killed by the oom handler")).first().click();
  await page.waitForURL(`${site}trouble/#jobs`);
  const hit = page.locator("pre mark", { hasText: "handler" });
  const { y } = await hit.boundingBox();
  assert(y > 60 && y < page.viewportSize().height, `the message is at ${y}`);
});

test("an excerpt is text, never markup", () =>
  visit(site, async (page) => {
    assert.match(await (await search(page, "store")).first().textContent(), /<img src=x>/);
  }));

testInEachBrowser(
  "the keyboard alone opens search, moves through results and follows one",
  `${site}gpu/`,
  async (page) => {
    await page.keyboard.press("/");
    await page.keyboard.type("quota");
    await page.getByRole("option", { selected: true, name: /How much/ }).waitFor();
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await page.waitForURL(site);
  },
);

testInEachBrowser("Enter waits for the results of what was just typed", site, async (page) => {
  await search(page, "quota");
  // Both events come in one task, so no result can arrive between them.
  await page.getByRole("combobox").evaluate((field) => {
    field.value = "gromacs";
    field.dispatchEvent(new Event("input"));
    field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
  });
  await page.waitForURL(`${site}apps/gromacs/`);
});

for (const [name, screen] of Object.entries(SCREENS)) {
  test(`axe finds no serious violation in search on a ${name}`, () =>
    visit(
      site,
      async (page) => {
        for (const query of ["slrum", "nowhere"]) {
          await search(page, query);
          await assertAccessible(page);
        }
      },
      screen,
    ));
}

test("at 10,000 pages a long query and a misspelt one load under 500 KB", async () => {
  const common = "the batch job failed because every node in this partition was over its memory limit during startup";
  const page = (n) => [
    `content/${Math.floor(n / 100)}/${n}.md`,
    `# Page ${n}\n\n${common} id${(n * 7919) % 100_003}\n`,
  ];
  const large = await new Project(Object.fromEntries(Array.from({ length: 10_000 }, (_, n) => page(n)))).publish();
  await visit(large, async (page) => {
    const bodies = [];
    page.on("response", (response) => bodies.push(response.body()));
    assert.equal((await titles(await search(page, `${common} id${(4321 * 7919) % 100_003}`)))[0], "Page 4321");
    assert.match(await (await search(page, "partitoin")).first().textContent(), /partition/);
    const bytes = (await Promise.all(bodies)).reduce((sum, body) => sum + body.length, 0);
    assert(bytes > 0 && bytes < 500_000, `${bytes} bytes`);
  });
});

test("a page that quotes a phrase comes before those that are about its words", async () => {
  const about = (n) => [`about${n}.md`, `# Memory ${n}\n\nInvalid memory, out and out. The account of a partition.\n`];
  const project = new Project({
    ...Object.fromEntries(Array.from({ length: 25 }, (_, n) => about(n))),
    "ocean.md":
      "# Ocean account\n\nThe ocean project has an account and a partition. Invalid jobs fail with an error.\n",
    "index.md": "# Questions\n\nA job ran out of memory.\n\n    error: Invalid account 'proj_1' for partition debug\n",
  });
  await visit(await project.publish(), async (page) => {
    for (const query of ["out of memory", "[2026-11-03T14:22:07] error: Invalid account 'ocean' for partition gpu"]) {
      assert.match(await (await search(page, query)).first().innerText(), /Questions/);
    }
  });
});
