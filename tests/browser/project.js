// A project in a temporary folder, the real binary run in it, and a browser that tolerates no error.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";

import { BROWSERS, browserNamed, closeBrowsers } from "./browsers.js";

assert(process.env.RUNBOOK && process.env.CHROMIUM && process.env.FIREFOX, "start these tests with tests/browser/run");

const SUB_PATH = "/centre/docs/";
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };

const cleanUps = [];
after(async () => {
  await closeBrowsers();
  cleanUps.reverse().forEach((cleanUp) => cleanUp());
});

export const step = (directive, body, language = "console") =>
  `<!-- runbook: ${directive} -->\n\`\`\`${language}\n${body}\n\`\`\`\n\n`;

export class Project {
  constructor(files) {
    const top = fs.mkdtempSync(path.join(os.tmpdir(), "runbook-browser-"));
    cleanUps.push(() => fs.rmSync(top, { recursive: true, force: true }));
    this.root = path.join(top, "project");
    // A guide would not get the real value of ROOT if that were inside the home.
    const home = fs.mkdtempSync(path.join(top, "home-"));
    this.options = { cwd: this.root, env: { PATH: process.env.PATH, HOME: home, LANG: "C.UTF-8", ROOT: this.root } };
    for (const [name, text] of Object.entries(files)) this.write(name, text);
  }

  write(name, text) {
    fs.mkdirSync(path.dirname(path.join(this.root, name)), { recursive: true });
    fs.writeFileSync(path.join(this.root, name), text);
  }

  run(command, status = 0) {
    const ran = spawnSync(process.env.RUNBOOK, command.split(" "), { ...this.options, encoding: "utf8" });
    assert.equal(ran.status, status, ran.stdout + ran.stderr);
  }

  /** Returns what the script prints. It must succeed. */
  shell(script) {
    const ran = spawnSync("bash", ["-c", script], { ...this.options, encoding: "utf8" });
    assert.equal(ran.status, 0, ran.stdout + ran.stderr);
    return ran.stdout;
  }

  /** Builds the site and serves it as a plain web server would, under a sub-path. Returns its URL. */
  async publish() {
    this.run("build --strict");
    return this.host("public");
  }

  /** Serves a directory of the project in that way. Returns its URL. */
  async host(directory) {
    const server = http.createServer((request, response) => {
      const route = decodeURIComponent(request.url.split("?")[0]).replace(/\/$/, "/index.html");
      const file = path.join(this.root, directory, route.slice(SUB_PATH.length));
      if (!route.startsWith(SUB_PATH) || !fs.existsSync(file)) return response.writeHead(404).end();
      response.writeHead(200, { "content-type": TYPES[path.extname(file)] ?? "text/plain" }).end(fs.readFileSync(file));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    cleanUps.push(() => server.close());
    return `http://127.0.0.1:${server.address().port}${SUB_PATH}`;
  }

  /** Starts `runbook serve`. Returns its URL. */
  async serve() {
    const stdio = ["ignore", "pipe", "ignore"];
    const server = spawn(process.env.RUNBOOK, ["serve", "--port", "0"], { ...this.options, stdio });
    cleanUps.push(() => server.kill());
    const [line] = await once(server.stdout, "data");
    return String(line).match(/http:\S+/)[0];
  }
}

/**
 * Opens `url` as a new reader, and hands the page to `read`. Fails on any console error that `expected` does not
 * match, and on any request that leaves the site. Only Chromium lets a test read the clipboard.
 */
export async function visit(url, read, { browser = "chromium", expected = /(?!)/, ...options } = {}) {
  const permissions = browser === "chromium" ? ["clipboard-read", "clipboard-write"] : [];
  const context = await (await browserNamed(browser)).newContext({ permissions, ...options });
  const page = await context.newPage();
  const problems = [];
  const site = url.startsWith("file:") ? "file:" : new URL(url).origin;
  page.on(
    "console",
    (message) => message.type() === "error" && problems.push(`${message.text()} ${message.location().url}`),
  );
  page.on("pageerror", (error) => problems.push(error.message));
  await context.route(
    (to) => !to.href.startsWith(site),
    (route) => {
      problems.push(`a request to ${route.request().url()}`);
      return route.abort();
    },
  );
  try {
    await page.goto(url);
    await read(page);
    assert.deepEqual(
      problems.filter((problem) => !expected.test(problem)),
      [],
    );
  } finally {
    await context.close();
  }
}

/** Declares one test for each browser. The other arguments are those of `visit`. */
export function testInEachBrowser(name, url, read, options = {}) {
  for (const browser of BROWSERS) test(`${name} (${browser})`, () => visit(url, read, { ...options, browser }));
}

/** Searches by keyboard, and returns the results once they are there. */
export async function search(page, query) {
  await page.keyboard.press("Control+k");
  await page.keyboard.press("Backspace");
  await page.locator("dialog [role=status]:empty").waitFor({ state: "attached" });
  await page.keyboard.insertText(query);
  await page.locator("dialog [role=status]", { hasText: "found" }).waitFor();
  return page.getByRole("option");
}

export async function copied(page, block) {
  await block.getByRole("button", { name: "Copy" }).click();
  await block.getByText("Copied").waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}
