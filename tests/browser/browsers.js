// Starts Chromium and Firefox. Each is started when a test first asks for it, and neither may use the network.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";

import { chromium, firefox } from "playwright-core";

/** Firefox contacts Mozilla's servers in the background unless each of these services is turned off. */
const FIREFOX_OFFLINE = {
  "app.normandy.enabled": false,
  "app.shield.optoutstudies.enabled": false,
  "browser.region.network.url": "",
  "browser.region.update.enabled": false,
  "browser.topsites.contile.enabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.blocklist.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.trr.mode": 5,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "toolkit.telemetry.enabled": false,
  "toolkit.telemetry.unified": false,
  // The tests use only 127.0.0.1, so a service that this list misses cannot even look up its host.
  "network.dns.disabled": true,
};

/** Where Firefox saves downloads. */
export const FIREFOX_DOWNLOADS = path.join(os.tmpdir(), `runbook-downloads-${process.pid}`);

const LAUNCHERS = {
  chromium: () => chromium.launch({ executablePath: process.env.CHROMIUM }),
  // The channel `moz-firefox` drives an ordinary Firefox. Without it, Playwright expects its own patched build.
  // package.json pins Playwright, because 1.65 and later send a command that Firefox ESR 153 does not know.
  firefox: () =>
    firefox.launch({
      channel: "moz-firefox",
      executablePath: process.env.FIREFOX,
      downloadsPath: FIREFOX_DOWNLOADS,
      // A release of Firefox ignores `services.settings.server` without this variable.
      env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
      // Playwright lets `file:` pages read each other, which a reader's Firefox does not.
      firefoxUserPrefs: { ...FIREFOX_OFFLINE, "security.fileuri.strict_origin_policy": true },
    }),
};

export const BROWSERS = Object.keys(LAUNCHERS);

const started = new Map();

/** @param {string} name one of `BROWSERS` */
export function browserNamed(name) {
  if (!started.has(name)) started.set(name, LAUNCHERS[name]());
  return started.get(name);
}

export async function closeBrowsers() {
  for (const browser of started.values()) await (await browser).close();
  fs.rmSync(FIREFOX_DOWNLOADS, { recursive: true, force: true });
}
