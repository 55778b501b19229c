import { canTestOn } from "@kindling/adapters";
import { openPage } from "@kindling/adapters/browser";
import { expect, onTestFinished, test } from "vitest";

test.runIf(canTestOn("swiftshader"))("in a minified page, a run pauses and resumes through OPFS", async () => {
  const { call, close } = await openPage(new URL("support/page.ts", import.meta.url), { bundler: { minify: true } });
  onTestFinished(close);
  for (let pause = 0; pause < 2; pause++) {
    expect(await call("train", "paused", true)).toEqual({ end: expect.stringMatching(/^AbortError/) });
  }
  const whole = await call<{ end: string; csv: string }>("train", "whole", false);
  expect([whole.end, whole.csv]).toEqual(["finished", expect.stringContaining("loss_step")]);
  expect(await call("train", "paused", false)).toEqual(whole);
});
