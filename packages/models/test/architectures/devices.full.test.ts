import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { canTestOn, testBackendOptions, useSoftwareAdapter } from "@kindling/adapters";
import { openPage } from "@kindling/adapters/browser";
import { createCpuBackend } from "@kindling/backend-cpu";
import { createWebGpuBackend } from "@kindling/backend-webgpu";
import { useBackend } from "@kindling/tensor";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { FIXTURES, fixture } from "./fixtures.ts";
import { testFixtures, testGeneration } from "./suites/answers.ts";

describe("on the CPU", () => {
  beforeAll(async () => void useBackend(await createCpuBackend({ threads: 1 })));
  testFixtures(FIXTURES, "compiled");
});

describe.runIf(canTestOn("swiftshader"))("on SwiftShader", () => {
  beforeAll(async () => {
    useSoftwareAdapter("swiftshader");
    useBackend(await createWebGpuBackend(testBackendOptions));
  });
  testFixtures(FIXTURES, "compiled");
  testGeneration(["gpt2", "qwen2", "t5"]);

  test("in Chromium, a model generates, trains an adapter, and is saved and loaded", async () => {
    const { call, close } = await openPage(new URL("./page.ts", import.meta.url));
    onTestFinished(close);
    const files = readdirSync(fixture("llama")).map((name) => [name, [...readFileSync(join(fixture("llama"), name))]]);
    const result = await call<Record<string, number[]>>("adapt", files);
    expect(result.generated).toEqual(result.expected);
    expect(result.losses.at(-1)).toBeLessThan(result.losses[0]);
    for (const difference of result.differences) expect(difference).toBeLessThan(1e-5);
  });
});
