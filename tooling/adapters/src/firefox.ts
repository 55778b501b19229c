import { type Browser, launch } from "puppeteer-core";
import { adapterVariables } from "./index.ts";
import { RUNTIMES } from "./runtimes.ts";

const PREFERENCES = {
  "dom.webgpu.enabled": true,
  "gfx.webgpu.ignore-blocklist": true,
  // Puppeteer turns off most of what Firefox fetches by itself. With no proxy and no names, the rest has nowhere to go.
  "network.proxy.type": 0,
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
};

/** A headless Firefox that reaches only this machine, and whose WebGPU adapter is lavapipe. */
export function launchFirefox(): Promise<Browser> {
  // Playwright needs a Firefox with its own patches.
  return launch({
    browser: "firefox",
    executablePath: RUNTIMES.firefox,
    extraPrefsFirefox: PREFERENCES,
    env: { ...process.env, ...adapterVariables("lavapipe"), MOZ_DISABLE_NONLOCAL_CONNECTIONS: "1" },
    defaultViewport: null,
    timeout: 120_000,
    protocolTimeout: 600_000,
  });
}
