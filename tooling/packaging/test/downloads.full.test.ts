import { canTestOn } from "@kindling/adapters";
import { ISOLATION, launchChromium } from "@kindling/adapters/browser";
import { expect, onTestFinished, test } from "vitest";
import { BUDGETS, buildTypicalApp } from "../src/size/measure.ts";

const ORIGIN = "http://127.0.0.1";

test.runIf(canTestOn("swiftshader"))("the typical app's size counts every file that its page asks for", async () => {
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
  await page.evaluate(`import("/${chunks[0].fileName}")`);

  // `init()` tries WebGPU first, finds only a software adapter, and trains on the CPU.
  const counted = [...(await BUDGETS[1].bundle()), ...(await BUDGETS[2].bundle())];
  expect(asked).toEqual(new Set(counted.map(({ name }) => name)));
});
