import { browsers, canOpen, openPage, type Page } from "@kindling/adapters/browser";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { CASES } from "./cases.ts";

/** The kernel suite's entry imports vitest, which the page does not use. */
const withoutVitest = {
  name: "without-vitest",
  setup(bundler) {
    bundler.onResolve({ filter: /^vitest$/ }, ({ path }) => ({ path, external: true, sideEffects: false }));
  },
};

for (const browser of browsers)
  describe.runIf(canOpen(browser))(`in ${browser}`, () => {
    let page: Page;
    beforeAll(async () => {
      page = await openPage(new URL("page.ts", import.meta.url), { browser, bundler: { plugins: [withoutVitest] } });
      await page.call("start", { allowSoftware: true });
    });
    afterAll(() => page?.close());

    test("a software adapter must be asked for", () => expect(page.call("start", {})).rejects.toThrow("allowSoftware"));

    test.each(Object.keys(CASES))("%s", async (title) => expect(await page.call("check", title)).toBeGreaterThan(0));

    test("a destroyed device rejects", () => expect(page.call("destroyAndRead")).rejects.toThrow("device was lost"));
  });
