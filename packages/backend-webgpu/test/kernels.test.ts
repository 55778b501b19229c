import { canTestOn, rewriteShaders } from "@kindling/adapters";
import { checkJob, Job, matmul } from "@kindling/kernel-suite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createWebGpuBackend, type WebGpuBackend } from "../src/index.ts";
import { CASES } from "./cases.ts";
import { expectFloat16Products, saturating } from "./float16.ts";
import { open, ownDevice } from "./support.ts";

describe.runIf(canTestOn("swiftshader"))("kernels at the default limits", () => {
  let backend: WebGpuBackend;
  beforeAll(async () => {
    backend = await open("swiftshader", { limits: "default" });
  });
  afterAll(() => backend.dispose());

  test("the limits are the defaults", () => {
    expect(backend.limits).toMatchObject({ maxBuffers: 7, slabBytes: 128 * 2 ** 20 });
  });

  test.each(Object.keys(CASES))("%s", async (title) => {
    const job = new Job(backend, title);
    CASES[title](job);
    await checkJob(job);
  });

  test("new sizes of a class compile nothing", async () => {
    const run = (rows: number) => {
      const job = new Job(backend);
      job.map([rows, 24], (body) => body.output(body.input().add(body.input({ order: [1] }))));
      job.contract(matmul(rows, 32, 48));
      return checkJob(job);
    };
    await run(50);
    const { pipelines } = backend.counters();
    for (const rows of [51, 57, 62]) await run(rows);
    expect(backend.counters().pipelines).toBe(pipelines);
  });
});

async function withFloat16Matrices() {
  const backend = await open("lavapipe");
  rewriteShaders(backend.gpuDevice, saturating);
  return backend;
}

describe.runIf(canTestOn("lavapipe")).each([
  ["subgroup matrices", true, withFloat16Matrices],
  ["shader-f16", false, async () => createWebGpuBackend({ device: await ownDevice("lavapipe", ["shader-f16"]) })],
])("float16 on %s", (_, matrices, create) => {
  test("rounds the operands, overflows to infinity, and sums in float32", async () => {
    const backend = await create();
    expect(backend.info).toMatchObject({ float16: true, features: { subgroupMatrices: { enabled: matrices } } });
    await expectFloat16Products(backend);
    backend.dispose();
  });
});
