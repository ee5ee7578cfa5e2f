// The status page's summary and its filter.

import assert from "node:assert/strict";
import { test } from "node:test";

import { SCREENS, assertAccessible } from "./accessibility.js";
import { Project, step, visit } from "./project.js";

const guide = (title, owner, command) => `---\nowner: "${owner}"\n---\n# ${title}\n\n${step("run", `$ ${command}`)}`;
const project = new Project({
  "runbook.toml": `max_age = "30d"
    cluster.ruby = { setup = "export SITE=ruby", env = ["ROOT"] }
    cluster.owens = { setup = "export SITE=owens", env = ["ROOT"] }`,
  "runbooks/a.md": guide("Alpha", "@gpu", "test ! -e $ROOT/broken-$SITE || nvcc-gone"),
  "runbooks/b.md": guide("Beta", "@apps", "test ! -e $ROOT/broken-$SITE || nvcc-gone"),
  "runbooks/c.md": guide("Gamma", "@apps", "test $SITE = ruby"),
  "runbooks/d.md": guide("Delta", "@gpu", "true"),
});
project.run("verify --cluster owens c.md", 1);
// That was last night.
project.shell(`sed -i "s/$(date -u +%F)T/$(date -u -d yesterday +%F)T/" .runbook/*/runbooks/c.md/*`);
project.run("verify --cluster owens", 1);
project.write("broken-ruby", "");
project.run("verify --cluster ruby", 1);
const status = `${await project.publish()}status/`;

const texts = async (locator) => (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, " "));
const tiles = async (page) => (await texts(page.locator(".status-tiles > a:not([data-count='0'])"))).join(", ");
const groups = (page) => texts(page.locator(".status-group:visible summary"));
const rows = (page) => texts(page.locator("tbody th > a:visible"));

test("the page opens on a summary, with one entry for the guides that share a cause", () =>
  visit(status, async (page) => {
    assert.equal(await tiles(page), "2 Newly failed, 1 Still failing, 1 Passing");
    const [fresh, old] = await groups(page);
    assert.equal(fresh, "2 pages: command nvcc-gone is not found ruby");
    assert.match(old, /^1 page: Gamma owens · since \d{4}-\d\d-\d\d$/);
    await page.locator(".status-group").getByRole("link", { name: "Beta" }).click();
    await page.locator(":target[data-verdict=fail]").waitFor();
  }));

test("the filter goes by cluster, state, owner and text, and the address holds it", () =>
  visit(status, async (page) => {
    await page.getByLabel("Owner").selectOption("@apps");
    assert.deepEqual(await rows(page), ["Beta", "Gamma"]);
    await page.getByLabel("Cluster").selectOption("ruby");
    assert.equal(await tiles(page), "1 Newly failed, 1 Passing");
    await page.getByRole("link", { name: "Newly failed" }).click();
    await page.getByLabel("Text").fill("NVCC");
    await page.waitForURL(`${status}?owner=%40apps&cluster=ruby&state=newly-failed&text=NVCC`);

    await page.reload();
    assert.deepEqual(await groups(page), ["1 page: command nvcc-gone is not found ruby"]);
    assert.deepEqual(await texts(page.locator("thead th:visible")), ["Page", "ruby"]);
    assert.deepEqual(await rows(page), ["Beta"]);
    await page.goto(`${status}?owner=nobody`);
    assert.equal(await page.locator("output").innerText(), "0 pages found");
  }));

test("passes in an old build are counted as stale, and failures stay failures", () =>
  visit(status, async (page) => {
    await page.clock.setFixedTime(Date.now() + 40 * 86_400_000);
    await page.reload();
    assert.equal(await tiles(page), "2 Newly failed, 1 Still failing, 4 Stale");
  }));

for (const [name, screen] of Object.entries(SCREENS)) {
  test(`the status page and a history fit a ${name}, and axe finds nothing serious`, () =>
    visit(
      status,
      async (page) => {
        for (const route of ["", "history/runbooks/c.html"]) {
          await page.goto(status + route);
          assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), screen.viewport.width);
          await assertAccessible(page);
        }
      },
      screen,
    ));
}
