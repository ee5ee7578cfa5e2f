import assert from "node:assert/strict";
import { test } from "node:test";

import { Project, search, step, visit } from "./project.js";

const project = new Project({
  "content/index.md": "# Home\n\nWe have quotas, and gres is a word here. Driver 13 came with cuda 0 days ago.\n",
  "content/quota.md": "# Quota\n\nHow much you may store, in Zürich too. Write <b>&lt;img src=x></b>.\n",
  "content/gpu.md": "# GPUs\n\nIntro.\n\n## Asking\n\n```bash\nsrun --gres=gpu:1 a\nmodule load cuda/13.0\n```\n",
  "content/hidden.md": "---\nsearch:\n  exclude: true\n---\n# Quota secrets\n",
  "runbooks/link.md": `# Linking\n\n${step("run exit=2", "$ ls /opt/lib/libfftw3.so.$((1 + 2))")}`,
});
project.run("verify");
const site = await project.publish();
const titles = (results) => results.locator("strong").allTextContents();

test("a title outranks a mention, and a word is found while it is still being typed", () =>
  visit(site, async (page) => {
    assert.deepEqual(await titles(await search(page, "quot")), ["Quota", "Home"]);
    assert.deepEqual(await titles(await search(page, "drivers")), ["Home"]);
    assert.deepEqual(await titles(await search(page, "ZÜRICH")), ["Quota"]);
    assert.deepEqual(await titles(await search(page, "nowhere")), []);
  }));

test("options and module versions outrank their parts, and lead to their section", () =>
  visit(site, async (page) => {
    for (const query of ["--gres", "cuda/13.0"]) {
      const best = (await search(page, query)).first();
      assert.equal(await best.getAttribute("href"), `${site}gpu/#asking`);
      assert.deepEqual(await best.locator("mark").allTextContents(), [query]);
    }
  }));

test("a pasted error message finds the guide whose real output has it", () =>
  visit(site, async (page) => {
    const results = await search(page, "[n042] ls: cannot access '/u/ada/libfftw3.so.3': No such file or directory");
    assert.deepEqual(await titles(results), ["Linking"]);
  }));

test("an excerpt is text, never markup", () =>
  visit(site, async (page) => {
    assert.match(await (await search(page, "store")).first().textContent(), /<img src=x>/);
  }));

test("the keyboard alone opens search, moves through results and follows one", () =>
  visit(`${site}gpu/`, async (page) => {
    await page.keyboard.press("/");
    await page.keyboard.type("quota");
    await page.getByRole("option", { selected: true, name: /How much/ }).waitFor();
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await page.waitForURL(site);
  }));

test("at 10,000 pages a first query loads under 500 KB", async () => {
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
    const bytes = (await Promise.all(bodies)).reduce((sum, body) => sum + body.length, 0);
    assert(bytes > 0 && bytes < 500_000, `${bytes} bytes`);
  });
});
