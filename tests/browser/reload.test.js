import assert from "node:assert/strict";
import { test } from "node:test";

import { Project, search, step, visit } from "./project.js";

const long = (word) => `# Long\n\n${"A paragraph.\n\n".repeat(200)}${word}\n`;
const project = new Project({ "content/index.md": long("First"), "runbooks/g.md": step("run", "$ echo $((6 * 7))") });
const site = await project.serve();
const isAt = (page, top) => page.waitForFunction((top) => document.readyState === "complete" && scrollY === top, top);

test("an edit reloads the page at the same scroll position, and reaches search", () =>
  visit(site, async (page) => {
    assert.equal(await (await search(page, "first")).count(), 1);
    await page.evaluate(() => scrollTo(0, 1500));
    project.write("content/index.md", long("Second"));
    await page.getByText("Second").waitFor();
    await isAt(page, 1500);
    assert.equal(await (await search(page, "second")).count(), 1);
  }));

test("folds stay as the reader left them, even when an edit adds one above", () => {
  const folds = '??? note "Opened"\n    One.\n\n???+ note "Closed"\n    Two.\n\n??? note "Untouched"\n    Three.\n';
  project.write("content/folds.md", folds);
  return visit(site, async (page) => {
    await page.getByRole("navigation", { name: "Site" }).getByRole("link", { name: "Folds" }).click();
    await page.getByText("Opened").click();
    await page.getByText("Closed").click();
    project.write("content/folds.md", `??? tip "Added"\n    New.\n\n${folds}`);
    await page.getByText("Added").waitFor();
    await page.getByText("One.").waitFor();
    assert.deepEqual(await page.locator("article details[open] > summary").allTextContents(), ["Opened"]);
  });
});

test("a new record, setting or page reloads", () =>
  visit(`${site}runbooks/g/`, async (page) => {
    project.run("verify");
    await page.locator("[data-verdict=pass]", { hasText: "42" }).waitFor();
    project.write("runbook.toml", 'title = "Renamed"');
    await page.getByRole("banner").getByText("Renamed").waitFor();
    project.write("content/new/deep/page.md", "# Newcomer");
    await page.getByText("Newcomer").first().waitFor({ state: "attached" });
  }));

test("a template error is shown in the browser, and its fix brings the page back where it was", () =>
  visit(
    site,
    async (page) => {
      await page.evaluate(() => scrollTo(0, 900));
      project.write("themes/default/footer.html", "<p>\n{{ nothing }}");
      await page.getByText("themes/default/footer.html:2").waitFor();
      project.write("themes/default/footer.html", "<p>Mended</p>");
      await page.getByText("Mended").waitFor();
      await isAt(page, 900);
    },
    { expected: /status of 500/ },
  ));
