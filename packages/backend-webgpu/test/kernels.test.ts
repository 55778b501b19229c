import { canTestOn } from "@kindling/adapters";
import { checkJob, Job, matmul } from "@kindling/kernel-suite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createWebGpuBackend, type WebGpuBackend } from "../src/index.ts";
import { CASES } from "./cases.ts";
import { open, ownDevice } from "./support.ts";

describe.runIf(canTestOn("swiftshader"))("kernels at the default limits", () => {
  let backend: WebGpuBackend;
  beforeAll(async () => {
    backend = await open("swiftshader", { limits: "default" });
  });
  afterAll(() => backend.dispose());

  test("the limits are the defaults", () => {
    expect(backend.limits).toMatchObject({ maxBuffers: 7, maxBytes: 128 * 2 ** 20 });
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

describe.runIf(canTestOn("lavapipe")).each([
  ["subgroup matrices", true, () => open("lavapipe")],
  ["shader-f16", false, async () => createWebGpuBackend({ device: await ownDevice("lavapipe", ["shader-f16"]) })],
])("float16 on %s", (_, matrices, create) => {
  test("rounds the operands, overflows to infinity, and sums in float32", async () => {
    const backend = await create();
    expect(backend.info).toMatchObject({ float16: true, features: { subgroupMatrices: { enabled: matrices } } });
    const job = new Job(backend);
    const fill = (i: number) => (i === 40 ? 70_000 : job.random.integer(1, 150) + 0.0001);
    // The second is too small for a tile.
    for (const spec of [matmul(35, 20, 44, "nt"), matmul(2, 20, 44)]) {
      const right = { ...spec.right, fill: () => job.random.integer(1, 150) };
      job.contract({ ...spec, left: { ...spec.left, fill }, right, float16: true });
    }
    const { buffers } = await checkJob(job);
    expect(buffers[2][0]).toBe(Infinity);
    backend.dispose();
  });
});
