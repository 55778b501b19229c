import { join } from "node:path";
import { canTestOn } from "@kindling/adapters";
import { ISOLATION, launchChromium } from "@kindling/adapters/browser";
import { preview } from "vite";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { BUNDLERS } from "../../src/consumer/bundlers.ts";
import { writeFiles } from "../../src/consumer/tarballs.ts";
import { expectTrained, fixture, quickStartAsJavaScript } from "./programs.ts";

/** The budgets have a test of their own. */
const ABOUT_SIZE = /size limit|performance recommendations|chunks are larger than/;

export function testInBrowser(everything: () => string) {
  describe.runIf(canTestOn("swiftshader"))("in headless Chromium", () => {
    let browser: Awaited<ReturnType<typeof launchChromium>>;
    beforeAll(async () => {
      browser = await launchChromium();
    });
    afterAll(() => browser?.close());

    async function visit(root: string, isolated: boolean) {
      const server = await preview({
        root,
        preview: { host: "127.0.0.1", port: 0, headers: isolated ? ISOLATION : {} },
      });
      const page = await browser.newPage();
      onTestFinished(() => page.close().then(server.close));
      const failed = new Promise<never>((_, reject) => {
        page.on("pageerror", reject);
        page.on("console", (message) => message.type() === "error" && reject(new Error(message.text())));
      });
      const finished = page
        .goto(server.resolvedUrls.local[0])
        .then(() => page.waitForFunction("globalThis.result", null, { timeout: 120_000, polling: 100 }));
      const result = await (await Promise.race([finished, failed])).jsonValue();
      return { ...result, workers: page.workers().length };
    }

    describe.each(Object.keys(BUNDLERS))("a minified %s build", (name) => {
      const site = () => join(everything(), name);

      test("has no warnings", async () => {
        writeFiles(site(), {
          "src/index.js": fixture("page.js"),
          "src/train.js": fixture("train.js"),
          "src/quick-start.js": quickStartAsJavaScript(),
        });
        expect((await BUNDLERS[name](site())).filter((warning) => !ABOUT_SIZE.test(warning))).toEqual([]);
      });

      test("runs the quick start, trains with threads, and reaches WebGPU", async () => {
        const result = await visit(site(), true);
        expectTrained(result, 2);
        expect(result.workers).toBeGreaterThan(0);
        expect(result.gpuSum).toBe(12);
      });
    });

    test("without cross-origin isolation, Vite's build trains on one thread and says why", async () => {
      const result = await visit(join(everything(), "Vite"), false);
      expectTrained(result, 1);
      expect(result.workers).toBe(0);
      expect(JSON.stringify(result.info.features)).toContain("Cross-Origin-Opener-Policy");
    });
  });
}
