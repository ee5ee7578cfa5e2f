// What a guide's page says when its clusters disagree, are down, or need a second try.

import assert from "node:assert/strict";
import { test } from "node:test";

import { SCREENS, assertAccessible } from "./accessibility.js";
import { Project, copied, step, visit } from "./project.js";

const DAY = 86_400_000;
const WIDE = "$ printf '|%98s|\\n' wide";
const project = new Project({
  "runbook.toml": `max_age = "30d"
    cluster.ruby = { setup = "export SITE=ruby", env = ["ROOT"], provides = ["licence"] }
    cluster.owens = { setup = "export SITE=owens", env = ["ROOT"], provides = ["network"] }
    cluster.pitzer = { setup = "test ! -e $ROOT/down || { echo in maintenance; false; }", env = ["ROOT"] }`,
  "runbooks/broken.md":
    "# Broken\n\n" + step("run", "$ echo one\n$ test $SITE != owens\n$ echo three") + step("run", "$ true"),
  "runbooks/script.md": "# Script\n\n" + step("run", "#!/bin/bash\nset -e\nfalse\necho never", "bash"),
  "runbooks/across.md":
    "# Across\n\n" +
    step("run needs=licence", "$ echo licensed on $SITE") +
    step("run needs=network", "$ echo online on $SITE") +
    step("run", WIDE),
  "runbooks/down.md": "# Down\n\n" + step("run", "$ true"),
  "runbooks/drift.md": "# Drift\n\n" + step("run", "$ echo same; echo new\nsame\nold"),
  "runbooks/differs.md": "# Differs\n\n" + step("run", "$ echo $SITE\nruby") + step("run", "$ true"),
  "runbooks/flaky.md": "# Flaky\n\n" + step("run retries=1", "$ test -e tried || { touch tried; false; }"),
});
project.run("verify --cluster owens broken.md across.md differs.md", 1);
project.run("verify --cluster ruby broken.md across.md script.md drift.md differs.md flaky.md", 1);
project.run("verify --cluster pitzer down.md");
project.write("down", "");
project.run("verify --cluster pitzer down.md", 4);
project.run("verify broken.md", 1);
const site = await project.publish();

const open = (name, read, options) => visit(`${site}runbooks/${name}/`, read, options);
const words = async (locator) =>
  (await locator.innerText()).replace(/\s+/g, " ").replace(/just now|\d+ \w+ ago/g, "AGE");
const standings = (page) => words(page.locator(".guide-standings"));
const isRed = async (page) =>
  (await page.locator(".guide-standings > :visible").first().getAttribute("data-standing")) === "fail";

/** The text of the line of code that lies under the mark of a failure. */
const markedLine = (page) =>
  page.locator(".failed-here:visible").evaluate((mark) => {
    mark.scrollIntoView({ block: "center" });
    const { left, top, height } = mark.getBoundingClientRect();
    const { offsetNode, offset } = document.caretPositionFromPoint(left + 40, top + height / 2);
    const [code, before] = [mark.closest("code"), new Range()];
    before.setStart(code, 0);
    before.setEnd(offsetNode, offset);
    return code.textContent.split("\n")[before.toString().split("\n").length - 1];
  });

test("a failure on one cluster is at the top whichever is picked, and a trial run never opens the page", () =>
  open("broken", async (page) => {
    assert.equal(await page.getByLabel("Cluster").inputValue(), "ruby");
    assert.equal(
      await standings(page),
      "Failed on owens, AGE the command exited 1 · Show the step Verified on ruby, AGE 2 steps passed",
    );
    for (const cluster of ["ruby", "owens", "local"]) {
      await page.getByLabel("Cluster").selectOption(cluster);
      assert.match(await standings(page), /^Failed on owens/);
      assert(await isRed(page));
    }
    await page.clock.setFixedTime(Date.now() + 40 * DAY);
    await page.goto(`${page.url()}?cluster=ruby`);
    assert.match(await standings(page), /^Failed on owens.* Stale on ruby/);
    assert.match(await words(page.locator(".guide-step").first()), /Stale on ruby, AGE Failed on owens$/);
  }));

test("the command that failed is marked, and the mark is not copied", () =>
  open("broken", async (page) => {
    assert.equal(await page.locator(".failed-here:visible").count(), 0);
    await page.getByRole("link", { name: "Show the step" }).first().click();
    await page.locator(":target[data-verdict=fail]").waitFor();
    assert.equal(await markedLine(page), "$ test $SITE != owens");
    assert.equal(await copied(page, page.locator(":target")), "echo one\ntest $SITE != owens\necho three");
    await page.goto(`${site}runbooks/script/`);
    assert.equal(await markedLine(page), "false");
  }));

test("a guide that is proven across clusters says so, and a skipped step shows where it passed", () =>
  open("across", async (page) => {
    assert.match(await standings(page), /^Verified across ruby and owens, AGE Every step passed on at least one/);
    assert.match(
      await words(page.locator(".guide-step").nth(1)),
      /Skipped on ruby, AGE · needs .* network OUTPUT ON OWENS online on owens Verified on owens, AGE$/,
    );
    await page.clock.setFixedTime(Date.now() + 40 * DAY);
    await page.reload();
    assert.doesNotMatch(await page.locator("article").innerText(), /Verified/);
  }));

test("output of 100 columns is one whole line on a desktop", () =>
  open("across", async (page) => {
    const pre = page.locator(".guide-step pre").last();
    for (const width of [1280, 1400]) {
      await page.setViewportSize({ width, height: 800 });
      assert.equal(await pre.evaluate((box) => box.scrollWidth - box.clientWidth), 0);
      const lines = await pre.locator("samp:visible").evaluate((output) => {
        const text = new Range();
        text.selectNodeContents(output);
        return new Set([...text.getClientRects()].map(({ top }) => top)).size;
      });
      assert.equal(lines, 1, `at ${width} pixels`);
    }
  }));

test("a cluster that is down says when it was last tried, and why that did not run", () =>
  open("down", async (page) => {
    assert.equal(
      await standings(page),
      "Could not run on pitzer, AGE Last tried AGE, and not run: the cluster's setup exited 1: in maintenance " +
        "The last result, AGE: 1 step passed",
    );
  }));

test("changed output is shown as a difference", () =>
  open("drift", async (page) => {
    assert.deepEqual(await page.locator(".step-diff pre > *").allTextContents(), ["  same\n", "- old\n", "+ new\n"]);
  }));

test("changed output on one cluster heads the page and its step, whichever is picked", () =>
  open("differs", async (page) => {
    const steps = page.locator(".guide-step");
    const verdicts = () => steps.evaluateAll((all) => all.map((one) => one.dataset.verdict));
    const border = () => page.locator(".guide-summary").evaluate((box) => getComputedStyle(box).borderColor);
    const borders = new Set();
    for (const cluster of ["owens", "ruby"]) {
      await page.getByLabel("Cluster").selectOption(cluster);
      assert.match(await standings(page), /^Output changed on owens/);
      assert.deepEqual(await verdicts(), ["drift", "pass"]);
      borders.add(await border());
    }
    assert.match(await words(steps.first()), /Output changed on owens Verified on ruby, AGE$/);
    await page.clock.setFixedTime(Date.now() + 40 * DAY);
    await page.reload();
    assert.deepEqual(await verdicts(), ["stale", "stale"]);
    await page.clock.setFixedTime(Date.now());
    await page.goto(`${site}runbooks/across/`);
    assert.deepEqual([borders.size, borders.has(await border())], [1, false]);
  }));

test("a step that needed a retry is flaky, and never a plain pass", () =>
  open("flaky", async (page) => {
    assert.equal(await standings(page), "Flaky on ruby, AGE 1 step passed · 1 needed a retry");
    assert.match(
      await words(page.locator("[data-verdict=flaky]")),
      /Try 1 failed: the command exited 1 Flaky on ruby, AGE · passed at try 2$/,
    );
  }));

for (const [name, screen] of Object.entries(SCREENS)) {
  test(`axe finds nothing serious in these states on a ${name}`, () =>
    open(
      "across",
      async (page) => {
        for (const route of ["across/", "broken/?cluster=owens", "drift/"]) {
          await page.goto(`${site}runbooks/${route}`);
          await assertAccessible(page);
        }
      },
      screen,
    ));
}
