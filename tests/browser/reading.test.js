import assert from "node:assert/strict";
import { test } from "node:test";

import { Project, copied, search, visit } from "./project.js";

const tabs = (name) =>
  `=== "Slurm"\n    ${name} by sbatch\n\n=== "PBS"\n    ${name} by qsub\n\n    ### ${name}\n\nEnd.\n\n`;
const project = new Project({
  "content/index.md": `# Home\n\n[Deep](jobs/deep.md#second)\n\n${tabs("First")}`,
  "content/jobs/deep.md": `# Deep\n\n${tabs("Second")}${tabs("Third")}`,
  "content/code.md": "# Code\n\n```console\n[me@ln1 ~]$ ls \\\n  -l\ntotal 0\n\nmore\n$ pwd\n/home\n```\n",
  "content/wide.md": "---\nhide: [navigation]\n---\n# Wide\n",
  "content/diagram.md": "# Diagram\n\n```mermaid\ngraph LR\n  login --> compute\n```\n",
});
const site = await project.publish();
const background = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
const [LIGHT, DARK] = ["rgb(255, 255, 255)", "rgb(17, 20, 27)"];
const PHONE = { width: 375, height: 700 };

test("tabs switch together, and stay so on the next page", () =>
  visit(`${site}jobs/deep/`, async (page) => {
    await page.getByText("PBS").first().click();
    assert(await page.getByText("Third by qsub").isVisible());
    assert(await page.getByText("Third by sbatch").isHidden());
    await page.goto(site);
    assert(await page.getByText("First by qsub").isVisible());
  }));

test("a link into a hidden tab opens it", () =>
  visit(site, async (page) => {
    await page.locator("article").getByRole("link", { name: "Deep" }).click();
    await page.getByText("Second by qsub").waitFor();
    assert.equal(page.url(), `${site}jobs/deep/#second`);
  }));

test("copy leaves out the prompts and output of an unmarked transcript", () =>
  visit(`${site}code/`, async (page) => {
    assert.equal(await copied(page, page.locator(".highlight")), "ls \\\n  -l\npwd");
  }));

test("dark mode follows the system until the reader chooses, and the choice is kept", () =>
  visit(
    site,
    async (page) => {
      assert.equal(await background(page), DARK);
      await page.getByRole("button", { name: "Dark mode" }).click();
      await page.goto(`${site}code/`);
      assert.equal(await background(page), LIGHT);
    },
    { colorScheme: "dark" },
  ));

test("on a phone the navigation is a drawer, and nothing is wider than the screen", () =>
  visit(
    `${site}code/`,
    async (page) => {
      const link = page.getByRole("navigation", { name: "Site" }).getByRole("link", { name: "Diagram" });
      assert(await link.isHidden());
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
      await page.getByRole("button", { name: "Navigation" }).click();
      await link.click();
      await page.waitForURL(`${site}diagram/`);
    },
    { viewport: PHONE },
  ));

test("a page that hides the sidebar still has the navigation, as a drawer", () =>
  visit(`${site}wide/`, async (page) => {
    const navigation = page.getByRole("navigation", { name: "Site" });
    assert(await navigation.isHidden());
    await page.getByRole("button", { name: "Navigation" }).click();
    await navigation.waitFor();
  }));

test("without scripts, tabs and navigation work and no dead control is shown", () =>
  visit(
    site,
    async (page) => {
      await page.getByText("PBS").click();
      assert(await page.getByText("First by qsub").isVisible());
      assert.equal(await page.getByRole("button").count(), 0);
      await page.getByRole("navigation", { name: "Site" }).getByRole("link", { name: "Code" }).click();
      await page.waitForURL(`${site}code/`);
    },
    { javaScriptEnabled: false, viewport: PHONE },
  ));

test("print shows every tab, on white, without the frame", () =>
  visit(
    site,
    async (page) => {
      await page.emulateMedia({ media: "print" });
      assert(await page.getByText("First by qsub").isVisible());
      assert(await page.getByRole("banner").isHidden());
      assert.equal(await background(page), LIGHT);
    },
    { colorScheme: "dark" },
  ));

test("a diagram is drawn offline, and only its page loads the script", () =>
  visit(site, async (page) => {
    assert.equal(await page.evaluate(() => typeof window.mermaid), "undefined");
    await page.goto(`${site}diagram/`);
    await page.locator(".mermaid svg").getByText("compute").waitFor();
  }));

test("the site can be searched and browsed from a folder, with no server", () =>
  visit(`file://${project.root}/public/index.html`, async (page) => {
    await (await search(page, "pwd")).first().click();
    await page.getByRole("heading", { name: "Code" }).waitFor();
  }));
