import assert from "node:assert/strict";
import { test } from "node:test";

import { SCREENS, assertAccessible } from "./accessibility.js";
import { Project, testInEachBrowser, visit } from "./project.js";

const title = "Set `OMP_NUM_THREADS_FOR_THIS_VERY_LONG_VARIABLE_NAME` **before** you run `srun --cpu-bind=cores` here";
const row = (cell) => `|${` ${cell} |`.repeat(14)}\n`;
const filler = "A line that only takes up room.\n\n".repeat(40);
const project = new Project({
  "mkdocs.yml":
    "site_name: Centre\nextra_css: [own.css]\nplugins: [tags, redirects: {redirect_maps: {old.md: page.md}}]",
  "docs/own.css": `.tile { color: var(--md-default-fg-color--lighter); background: var(--md-accent-fg-color);
    border: 1px solid var(--md-typeset-a-color); box-shadow: var(--md-shadow-z2); }
    [data-md-color-scheme] { --md-primary-fg-color: rgb(120, 0, 20); }`,
  "docs/index.md": '# Home\n\n[The page](page.md)\n\n<div class="tile"></div>\n\n<!-- material/tags -->\n',
  "docs/page.md": `---\ntags: [Jobs]\n---\n# Page\n\n!!! note "${title}"\n    Text.\n\n??? tip "${title}"\n    Text.\n
## Wide\n\n${row("Partition")}${row("---")}${row("standard")}\n${filler}## Last\n\n${filler}`,
  ...Object.fromEntries(Array.from({ length: 210 }, (_, n) => [`docs/apps/group${n % 7}/app${n}.md`, `# App ${n}\n`])),
});
const site = await project.publish();
const folder = `file://${project.root}/public/`;
const { phone, desktop } = SCREENS;

testInEachBrowser(
  "a box's title with code and bold wraps as one text, and the page stays as wide as the phone",
  `${site}page/`,
  async (page) => {
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), true);
    for (const heading of await page.locator("article :is(.admonition-title, summary)").all()) {
      const [first, last] = await heading
        .locator("code")
        .evaluateAll((codes) => codes.map((code) => code.getBoundingClientRect().toJSON()));
      assert(last.bottom > first.bottom && last.left < first.right, "the parts stand in columns");
    }
  },
  { viewport: phone.viewport },
);

for (const width of [390, 1000]) {
  test(`at ${width} pixels the page's contents unfold from a bar that stays in view`, () =>
    visit(
      `${site}page/#wide`,
      async (page) => {
        const contents = page.getByRole("navigation", { name: "On this page" });
        const link = contents.getByRole("link", { name: "Last" });
        assert(await link.isHidden());
        await contents.getByRole("button").click();
        await link.click();
        await link.waitFor({ state: "hidden" });
        const [bar, heading] = [await contents.boundingBox(), await page.locator("#last").boundingBox()];
        assert(bar.y > 0 && heading.y >= bar.y + bar.height && heading.y < 200, JSON.stringify({ bar, heading }));
      },
      { viewport: { width, height: 800 } },
    ));
}

test("without scripts a phone shows the page's contents above the article", () =>
  visit(
    `${site}page/`,
    async (page) => {
      const link = await page.getByRole("navigation", { name: "On this page" }).getByText("Last").boundingBox();
      assert(link.y < (await page.locator("h1").boundingBox()).y);
    },
    { ...phone, javaScriptEnabled: false },
  ));

test("a wide table has a shadow on each side where there is more", () =>
  visit(
    `${site}page/`,
    async (page) => {
      await page.locator("table.more-right:not(.more-left)").waitFor();
      assert.match(await page.locator("table").evaluate((table) => getComputedStyle(table).boxShadow), /inset/);
      await page.locator("table").evaluate((table) => table.scrollTo(table.scrollWidth, 0));
      await page.locator("table.more-left:not(.more-right)").waitFor();
    },
    phone,
  ));

test("on a phone the menu of a large site stays open from level to level, until a page is chosen", () =>
  visit(
    site,
    async (page) => {
      const menu = page.getByRole("navigation", { name: "Site" });
      await page.getByRole("button", { name: "Navigation" }).click();
      for (const name of ["Apps", "Group3", "App 10"]) await menu.getByRole("link", { name, exact: true }).click();
      await page.waitForURL(`${site}apps/group3/app10/`);
      assert(await menu.isHidden());
    },
    phone,
  ));

test("Material's variables are defined, and follow a primary colour that the site sets", () =>
  visit(site, async (page) => {
    const style = await page.locator(".tile").evaluate((tile) => ({ ...getComputedStyle(tile) }));
    const body = await page.evaluate(() => getComputedStyle(document.body).color);
    const link = await page.getByRole("link", { name: "The page" }).evaluate((link) => getComputedStyle(link).color);
    assert.notEqual(style.color, body);
    assert.notEqual(style.boxShadow, "none");
    assert.deepEqual([style.backgroundColor, style.borderTopColor], ["rgb(120, 0, 20)", link]);
  }));

testInEachBrowser(
  "without a web server, redirects and links lead to pages and not to folders",
  `${folder}old/index.html#last`,
  async (page) => {
    await page.waitForURL(`${folder}page/index.html#last`);
    const paths = await page.evaluate(() => [...document.links].map((link) => link.pathname));
    assert.deepEqual(
      paths.filter((path) => !path.endsWith(".html")),
      [],
    );
  },
);

test("without a web server, a middle click opens a page", () =>
  visit(`${folder}index.html`, async (page) => {
    const opening = page.context().waitForEvent("page");
    await page.getByRole("link", { name: "The page" }).click({ button: "middle" });
    await (await opening).waitForURL(`${folder}page/index.html`);
  }));

for (const [name, screen] of Object.entries({ phone, desktop })) {
  test(`axe finds no serious violation on an ordinary page on a ${name}`, () =>
    visit(
      `${site}page/`,
      async (page) => {
        await assertAccessible(page);
        if (screen !== phone) return;
        for (const name of ["On this page", "Navigation"]) {
          await page.getByRole("button", { name }).click();
          await assertAccessible(page);
        }
      },
      screen,
    ));
}
