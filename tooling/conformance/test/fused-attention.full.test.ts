import { canTestOn, testBackendOptions, useSoftwareAdapter } from "@kindling/adapters";
import { createWebGpuBackend } from "@kindling/backend-webgpu";
import { test } from "vitest";
import { BACKENDS } from "../src/node/backends.ts";
import { answersOf, compositeAnswers, expectAgreement, seedsUpTo } from "./fused-attention.ts";
import { tiers } from "./tiers.ts";

test("fused attention agrees with its composite on every tier of the CPU", async () => {
  const seeds = seedsUpTo(60, 12);
  const expected = await compositeAnswers(seeds);
  for (const native of await tiers()) {
    expectAgreement(seeds, await answersOf(await BACKENDS.cpu({ native }), seeds, true), expected);
  }
});

// The default limits have room only for the smaller tile.
for (const [adapter, limits, seeds] of [
  ["swiftshader", "adapter", seedsUpTo(4)],
  ["swiftshader", "default", [4, 6]],
  ["lavapipe", "adapter", seedsUpTo(10, 8)],
] as const) {
  test.runIf(canTestOn(adapter))(`and on ${adapter}, at the ${limits} limits`, async () => {
    const expected = await compositeAnswers([...seeds]);
    useSoftwareAdapter(adapter);
    const backend = await createWebGpuBackend({ ...testBackendOptions, limits });
    expectAgreement([...seeds], await answersOf(backend, [...seeds], true), expected);
    backend.dispose();
  });
}
