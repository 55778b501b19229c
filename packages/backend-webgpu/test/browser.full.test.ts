import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { canTestOn, findChromium } from "@kindling/adapters";
import { build, type Plugin } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { CASES } from "./cases.ts";

/** The kernel suite's entry imports vitest, which the page does not use. */
const withoutVitest: Plugin = {
  name: "without-vitest",
  setup(bundler) {
    bundler.onResolve({ filter: /^vitest$/ }, ({ path }) => ({ path, external: true, sideEffects: false }));
  },
};

test.runIf(canTestOn("swiftshader"))("kernels run in headless Chromium", { timeout: 180_000 }, async () => {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL("page.ts", import.meta.url))],
    bundle: true,
    format: "esm",
    conditions: ["@kindling/source"],
    plugins: [withoutVitest],
    write: false,
  });
  const server = createServer(async (request, response) => {
    if (request.method === "POST") server.emit("results", await json(request));
    const isScript = request.url === "/page.js";
    response.setHeader("content-type", isScript ? "text/javascript" : "text/html");
    response.end(isScript ? outputFiles[0].text : '<script type="module" src="/page.js"></script>');
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const profile = mkdtempSync(join(tmpdir(), "kindling-chromium-"));
  const flags = [
    "--headless",
    "--no-sandbox",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    `--user-data-dir=${profile}`,
  ];
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const browser = spawn(findChromium(), [...flags, url], { stdio: "ignore" });
  const exited = once(browser, "exit");
  onTestFinished(async () => {
    browser.kill();
    await exited;
    server.close();
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  });

  const [results] = await Promise.race([once(server, "results"), exited.then(() => ["Chromium exited"])]);
  expect(results).toEqual({
    ...Object.fromEntries(Object.keys(CASES).map((title) => [title, "ok"])),
    software: expect.stringContaining("allowSoftware"),
    destroyed: expect.stringContaining("device was lost"),
  });
});
