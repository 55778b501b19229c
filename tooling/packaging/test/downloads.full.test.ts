import { canTestOn } from "@kindling/adapters";
import { ISOLATION, launchChromium } from "@kindling/adapters/browser";
import { expect, onTestFinished, test } from "vitest";
import { BUDGETS, buildTypicalApp } from "../src/size/measure.ts";

const ORIGIN = "http://127.0.0.1";
/** `init()` passes over a software adapter. */
const AS_HARDWARE = `Object.defineProperties(GPUAdapterInfo.prototype, {
  isFallbackAdapter: { value: false },
  architecture: { value: "" },
})`;

test.runIf(canTestOn("swiftshader")).each([
  { ...BUDGETS[1], first: "" },
  { ...BUDGETS[2], first: AS_HARDWARE },
])("the size of $name counts just the files that its page asks for", async ({ bundle, first }) => {
  const chunks = await buildTypicalApp();
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const asked = new Set<string>();
  await page.route(`${ORIGIN}/**`, (route) => {
    const chunk = chunks.find(({ fileName }) => route.request().url() === `${ORIGIN}/${fileName}`);
    if (chunk) asked.add(chunk.fileName);
    const [contentType, body] = chunk ? ["text/javascript", chunk.code] : ["text/html", "<!doctype html>"];
    return route.fulfill({ contentType, body, headers: ISOLATION });
  });
  await page.goto(ORIGIN);
  await page.evaluate(`${first}; import("/${chunks[0].fileName}")`);
  expect(asked).toEqual(new Set((await bundle()).map(({ name }) => name)));
});
