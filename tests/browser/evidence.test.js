import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { SCREENS, assertAccessible } from "./accessibility.js";
import { Project, copied, search, step, visit } from "./project.js";

const DAY = 86_400_000;
const project = new Project({
  "runbook.toml": `max_age = "30d"
    primary = "ruby"
    fill = { "<project>" = "PAS1234" }
    cluster.ruby.setup = "export SITE=ruby"
    cluster.owens.setup = "export SITE=owens"`,
  "content/index.md": `# Home

\`\`\`c
char *account = "x"; /* <project> */ int a = b<project>c;
\`\`\`

| A | B |
|---|---|
| 1 | 2 |

- [x] done[^1]

[^1]: A note.

!!! warning
    A [link](runbooks/g.md) and \`code\`.

??? tip "Folded"
    Text.

=== "Tab"
    Text.
`,
  "runbooks/g.md":
    "# Guide\n\n## Steps\n\n" +
    step("file job.sh", "#!/bin/bash\n#SBATCH --account=<project>", "bash") +
    step("run metric='speed /(\\d+) MB/ MB >=5'", "$ echo <project> on $SITE\n$ echo 12 MB") +
    step("run folded lenient", "#!/bin/bash\nfalse\ntest $SITE = ruby", "bash"),
});
project.run("verify --cluster ruby");
project.run("verify --cluster owens", 1);
const site = await project.publish();
const guide = `${site}runbooks/g/`;
const verdicts = (page) => page.locator("[data-verdict]").evaluateAll((steps) => steps.map((s) => s.dataset.verdict));

test("copy takes a step's commands without prompts or output", () =>
  visit(guide, async (page) => {
    assert.equal(await copied(page, page.locator("[data-verdict]").nth(1)), "echo <project> on $SITE\necho 12 MB");
  }));

test("a value typed once is shown, copied and downloaded in its placeholder's place on every page", () =>
  visit(guide, async (page) => {
    await page.getByLabel("<project>").fill("ab$&12");
    assert.match(await copied(page, page.locator("[data-verdict]").nth(1)), /^echo ab\$&12 on/);
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Download").click()]);
    assert.equal(download.suggestedFilename(), "job.sh");
    assert.equal(fs.readFileSync(await download.path(), "utf8"), "#!/bin/bash\n#SBATCH --account=ab$&12\n");
    await page.goto(site);
    assert.equal(await page.locator("pre").innerText(), 'char *account = "x"; /* ab$&12 */ int a = bab$&12c;\n');
    await page.getByLabel("<project>").fill("");
    assert.match(await page.locator("pre").innerText(), /b<project>c/);
  }));

test("the reader picks a cluster, and sees its verdicts and output", () =>
  visit(guide, async (page) => {
    assert.deepEqual(await verdicts(page), ["pass", "pass", "pass"]);
    assert(await page.locator("samp", { hasText: "on owens" }).isHidden());
    await page.getByLabel("Cluster").selectOption("owens");
    await page.reload();
    assert.deepEqual(await verdicts(page), ["pass", "pass", "fail"]);
    assert(await page.locator("samp", { hasText: "on owens" }).isVisible());
    assert(await page.locator("samp", { hasText: "on ruby" }).isHidden());
  }));

test("ages are worked out in the browser, and an old build turns stale by itself", () =>
  visit(guide, async (page) => {
    const summary = page.locator(".guide-summary");
    await page.clock.setFixedTime(Date.now() + 3.5 * DAY);
    await page.reload();
    assert.match(await summary.innerText(), /Partly verified\s+on ruby, 3 days ago/);
    await page.clock.setFixedTime(Date.now() + 31 * DAY);
    await page.reload();
    assert.deepEqual(await verdicts(page), ["stale", "stale", "stale"]);
    assert.doesNotMatch(await page.locator("article").innerText(), /verified/i);
    await page.goto(`${site}status/`);
    assert.doesNotMatch(await page.locator("article").innerText(), /Verified/);
  }));

test("where and when a step ran is shown on demand", () =>
  visit(guide, async (page) => {
    const evidence = page.locator("[data-verdict]").nth(1).locator("details:visible");
    assert(await evidence.getByText("speed 12 MB").isHidden());
    await evidence.locator("summary").click();
    assert(await evidence.getByText("speed 12 MB").isVisible());
  }));

test("a warning stands outside its step's fold, and the summary leads to it", () =>
  visit(guide, async (page) => {
    assert.match(
      await page.locator(".guide-step > * > .step-warnings:visible").innerText(),
      /^Warning: .*`false`, exited 1/,
    );
    await page.getByRole("link", { name: "1 warning" }).click();
    assert.equal(await page.locator(":target .step-warnings:visible").count(), 1);
  }));

for (const [name, screen] of Object.entries(SCREENS)) {
  test(`axe finds no serious violation on a ${name}`, () =>
    visit(
      site,
      async (page) => {
        for (const route of ["", "runbooks/g/", "runbooks/g/?cluster=owens"]) {
          await page.goto(site + route);
          await assertAccessible(page);
        }
        await search(page, "echo");
        await assertAccessible(page);
      },
      screen,
    ));
}
