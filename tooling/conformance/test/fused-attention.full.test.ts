import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { canTestOn, testBackendOptions, useSoftwareAdapter } from "@kindling/adapters";
import { canTestOnNode24, NODE_24_PATH } from "@kindling/adapters/node24";
import { createWebGpuBackend } from "@kindling/backend-webgpu";
import * as k from "@kindling/tensor";
import { expect, test } from "vitest";
import { BACKENDS } from "../src/node/backends.ts";
import { answersOf, compositeAnswers, expectAgreement, seedsUpTo } from "./fused-attention.ts";
import { tiers } from "./tiers.ts";

test("fused attention agrees with its composite on every tier of the CPU", async () => {
  const seeds = seedsUpTo(40, 16);
  const expected = await compositeAnswers(seeds);
  for (const native of await tiers()) {
    expectAgreement(seeds, await answersOf(await BACKENDS.cpu({ native }), seeds, true), expected);
  }
});

test.runIf(canTestOnNode24())("and past 4 GiB", async () => {
  if (Number.parseInt(process.versions.node, 10) < 24) {
    const args = ["node_modules/vitest/vitest.mjs", "run", fileURLToPath(import.meta.url), "-t", "past 4 GiB"];
    const cwd = fileURLToPath(new URL("../../..", import.meta.url));
    const { status, stdout, stderr } = spawnSync(NODE_24_PATH, args, { cwd, encoding: "utf8" });
    return expect(status, stdout + stderr).toBe(0);
  }
  const seeds = seedsUpTo(8);
  const expected = await compositeAnswers(seeds);
  for (const native of [false, true]) {
    const backend = await BACKENDS.cpu({ native });
    // Pages that are never touched take no memory.
    for (let i = 0; i < 5; i++) backend.allocate(2 ** 30);
    expectAgreement(seeds, await answersOf(backend, seeds, true), expected);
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

test.runIf(canTestOn("swiftshader"))(
  "on a GPU with fast math, extreme logits stay finite and a NaN stays",
  async () => {
    useSoftwareAdapter("swiftshader");
    k.useBackend(Object.assign(await BACKENDS["fast-math"](), { fuses: () => true }));
    k.manualSeed(1);
    const key = k.randn([70, 4]);
    const answers = async (bias: number, scale: number) => {
      const query = k.randn([20, 4], { requiresGrad: true });
      const result = k.scaledDotProductAttention(query, key, key, k.full([70], bias), { scale });
      const [slope] = k.grad(result.sum(), query);
      const nearest = key.indexSelect(0, query.matmul(key.t()).argmax(1));
      const distances = [key.mean(0), nearest, 0].map((other) => result.sub(other).abs().amax().item());
      const [fromMean, fromNearest, fromZero] = await Promise.all(distances);
      return { fromMean, fromNearest, fromZero, isFinite: (await slope.data()).every(Number.isFinite) };
    };
    expect(await answers(-3.4028234663852886e38, 1)).toMatchObject({ fromMean: expect.closeTo(0, 5), isFinite: true });
    expect(await answers(0, 1e12)).toMatchObject({ fromNearest: 0, isFinite: true });
    expect(await answers(-Infinity, 1)).toMatchObject({ fromZero: 0, isFinite: true });
    expect(await answers(Number.NaN, 1)).toMatchObject({ fromZero: Number.NaN, isFinite: false });
  },
);
