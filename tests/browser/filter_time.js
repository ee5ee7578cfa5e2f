// For benches/software_speed.py: prints the milliseconds that the software list at a URL takes to answer each key.

import { execFileSync } from "node:child_process";

import { browserNamed, closeBrowsers } from "./browsers.js";

process.env.CHROMIUM ??= execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();

/** Each shows other rows than the one before it. The first is the reader's first key. */
const QUERIES = ["9", "99", "app3", "app4 2.10", "sparse formats", "app2", "nothing", ""];

const page = await (await browserNamed("chromium")).newPage({ viewport: { width: 1400, height: 900 } });
await page.goto(process.argv[2], { timeout: 300_000 });
await page.locator(".software-version").first().waitFor();
const times = {};
for (const query of QUERIES) {
  times[query] = await page.evaluate(async (query) => {
    // The frame of the key before must be over.
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const [input, started] = [document.querySelector(".software-bar input"), performance.now()];
    input.value = query;
    input.dispatchEvent(new Event("input"));
    // A browser must lay the page out to say this.
    document.querySelector("table").getBoundingClientRect();
    return performance.now() - started;
  }, query);
}
console.log(JSON.stringify(times));
await closeBrowsers();
