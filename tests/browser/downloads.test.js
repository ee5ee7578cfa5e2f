// What a reader takes away is what the page shows, on a web server and from a folder.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { setTimeout } from "node:timers/promises";
import { test } from "node:test";

import { FIREFOX_DOWNLOADS } from "./browsers.js";
import { Project, step, testInEachBrowser, visit } from "./project.js";

const POM = "<project>\n  <owner><user></owner>\n</project>\n";
const project = new Project({
  "runbook.toml": `fill = { "<project>" = "PAS1234", "<user>" = "someone" }`,
  "content/index.md": `# Home

The \`<project>\` element:

\`\`\`xml title="<user>.xml"
${POM}\`\`\`

\`\`\`c
#include <project>
char *account = "<project>";
\`\`\`
`,
  "runbooks/data.txt": "<project> stays\n",
  "runbooks/g.md":
    "# Guide\n\n" +
    step("file <project>/job.sbatch", "#!/bin/bash\necho for <project>", "bash") +
    step("file Makefile", "all:\n\techo <user>", "make") +
    step("file <user>.html", POM.trim(), "xml") +
    step("run copy=data.txt", "$ bash\n$ ./<project>/job.sbatch\n$ exit\n$ cat data.txt <user>.html"),
});
const site = await project.publish();

/** Clicks a link, and returns the name and the text of the file that the browser saves. */
async function saved(page, link) {
  if (page.context().browser().browserType().name() !== "chromium") return savedByFirefox(link);
  const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
  return [download.suggestedFilename(), fs.readFileSync(await download.path(), "utf8")];
}

/** Playwright hears of no download that a script starts in Firefox, so this waits for the file itself. */
async function savedByFirefox(link) {
  await link.click();
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await setTimeout(50)) {
    // While Firefox writes, there is a `.part` file and an empty one.
    const names = fs.readdirSync(FIREFOX_DOWNLOADS);
    const file = `${FIREFOX_DOWNLOADS}/${names[0]}`;
    if (names.length !== 1 || file.endsWith(".part") || !fs.statSync(file, { throwIfNoEntry: false })?.size) continue;
    const text = fs.readFileSync(file, "utf8");
    fs.rmSync(file);
    return [names[0], text];
  }
  assert.fail("Firefox saved no file");
}

for (const [place, url] of [
  ["a web server", `${site}runbooks/g/`],
  ["a folder", `file://${project.root}/public/runbooks/g/index.html`],
]) {
  testInEachBrowser(`downloads from ${place} have their own names and the reader's values`, url, async (page) => {
    const [links, pom] = [page.locator(".guide-step .download-link"), POM.replace("<user>", "ana")];
    assert.deepEqual(await saved(page, links.nth(1)), ["Makefile", "all:\n\techo <user>\n"]);
    await page.getByLabel("<project>").fill("ab12");
    await page.getByLabel("<user>").fill("ana");
    assert.equal(await page.locator(".filename > span").first().innerText(), "ab12/job.sbatch");
    assert.deepEqual(await saved(page, links.nth(0)), ["job.sbatch", "#!/bin/bash\necho for ab12\n"]);
    assert.deepEqual(await saved(page, links.nth(2)), ["ana.html", pom]);

    const [name, script] = await saved(page, page.getByRole("link", { name: "Script" }));
    const home = fs.mkdtempSync(`${project.root}/../home-`);
    const options = { cwd: home, env: { PATH: process.env.PATH, HOME: home }, encoding: "utf8" };
    assert.deepEqual(
      [name, execFileSync("bash", ["-c", script], options)],
      ["g.sh", `for ab12\n<project> stays\n${pom}`],
    );
  });
}

test("two tabs keep each other's values, and a real element or header is no placeholder", () =>
  visit(`${site}runbooks/g/`, async (page) => {
    const other = await page.context().newPage();
    await other.goto(site);
    await page.getByLabel("<project>").fill("ab12");
    await other.getByText("ab12").waitFor();
    await other.getByLabel("<user>").fill("ana");
    await page.getByText("ana.html").first().waitFor();
    await other.reload();
    assert.deepEqual(await other.locator("article :is(p > code, .filename, pre)").allTextContents(), [
      "<project>",
      "ana.xml",
      POM.replace("<user>", "ana"),
      '#include <project>\nchar *account = "ab12";\n',
    ]);
  }));
