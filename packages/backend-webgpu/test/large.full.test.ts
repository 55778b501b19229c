import { canTestOn } from "@kindling/adapters";
import type { Backend } from "@kindling/graph";
import { checkJob, Job, matmul, runJob } from "@kindling/kernel-suite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createWebGpuBackend } from "../src/index.ts";
import { open, ownDevice } from "./support.ts";

describe.runIf(canTestOn("lavapipe"))("large kernels at the default limits", () => {
  let backend: Backend;
  beforeAll(async () => {
    backend = await open("lavapipe", { limits: "default" });
  });
  afterAll(() => backend.dispose());

  test.each([0, 1])("a map past 65,535 workgroups, starting at element %i", async (before) => {
    const job = new Job(backend);
    job.map([65_535 * 256 + 1], (body) => body.output(body.index(), { before }));
    const [output] = (await runJob(job)).buffers;
    expect(output.subarray(before).findIndex((value, i) => value !== i)).toBe(-1);
  });

  test("a sort of a million elements", async () => {
    const job = new Job(backend);
    const sizes = [1_000_003];
    const source = job.input(sizes, { fill: () => job.random.integer(-50_000, 50_000) });
    job.kernels.push({
      kind: "sort",
      sizes,
      type: "f32",
      descending: false,
      source,
      target: job.output(sizes, { type: "i32" }),
    });
    await checkJob(job);
  });

  test("a scan of three levels", async () => {
    const job = new Job(backend);
    const sizes = [2048 * 2048 + 5];
    job.kernels.push({
      kind: "scan",
      sizes,
      type: "f32",
      reducer: "sum",
      source: job.input(sizes),
      target: job.output(sizes),
    });
    await checkJob(job);
  });

  test.each([
    [10_000_000, 100, "i32"],
    [10_000_000, 100, "f32"],
    [10_000_000, 10_000, "i32"],
    [300_000, 300, "f32"],
  ] as const)("counting %i labels into %i %s bins", async (length, targetLength, type) => {
    const job = new Job(backend);
    job.allocations = Infinity;
    const counts = new Array(targetLength).fill(0);
    const label = () => {
      const bin = job.random.chance(0.6) ? 3 : job.random.integer(0, targetLength - 1);
      counts[bin]++;
      return bin;
    };
    const sizes = [length];
    const target = job.input([targetLength], { type, fill: [0] });
    const [source, index] = [
      job.input(sizes, { type, order: [], fill: [1] }),
      job.input(sizes, { type: "i32", fill: label }),
    ];
    job.kernels.push({ kind: "scatter", sizes, type, mode: "add", source, index, target, targetLength });
    expect([...(await runJob(job)).buffers[0]]).toEqual(counts);
  });
});

describe.runIf(canTestOn("swiftshader")).each([
  ["without the test toggle", () => open("swiftshader", { dawnToggles: [] })],
  ["without subgroups", async () => createWebGpuBackend({ device: await ownDevice("swiftshader") })],
])("%s", (_, create) => {
  test("kernels that use workgroup memory", async () => {
    const backend = await create();
    const job = new Job(backend);
    job.contract(matmul(35, 40, 52, "nt"));
    job.loop({ sizes: [9, 1000], over: [1] }, (body) => {
      const x = body.input();
      body.output(x.sub(body.reduce("max", x)));
    });
    job.loop({ sizes: [1000, 12], over: [0] }, (body) => body.rowOutput(body.reduce("sum", body.input())));
    await checkJob(job);
    backend.dispose();
  });
});
