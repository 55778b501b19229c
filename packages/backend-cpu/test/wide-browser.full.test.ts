import { browsers, canOpen, openPage } from "@kindling/adapters/browser";
import { expect, onTestFinished, test } from "vitest";

for (const browser of browsers) {
  for (const isolated of [true, false]) {
    test.runIf(canOpen(browser))(`the heap passes 4 GiB in ${browser}, isolated: ${isolated}`, async () => {
      const { call, close } = await openPage(new URL("wide-page.ts", import.meta.url), { browser, isolated });
      onTestFinished(close);
      expect(await call("multiplyAcross4GiB")).toEqual({ values: [1536], isPast4GiB: true, threads: isolated ? 2 : 1 });
    });
  }
}
