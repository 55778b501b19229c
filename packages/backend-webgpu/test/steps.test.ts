import { canTestOn } from "@kindling/adapters";
import type { Allocation } from "@kindling/graph";
import { checkJob, Job, matmul } from "@kindling/kernel-suite";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import type { WebGpuBackend, WebGpuCounters } from "../src/index.ts";
import { doubling, download, named, open, prepareApart, upload } from "./support.ts";

describe.runIf(canTestOn("swiftshader"))("steps", () => {
  let backend: WebGpuBackend;
  beforeEach(async () => {
    backend = await open("swiftshader", { limits: "default" });
  });
  afterEach(() => backend.dispose());

  async function costOf(work: () => Promise<unknown>): Promise<WebGpuCounters> {
    const before = backend.counters();
    await work();
    const after = backend.counters();
    for (const name of Object.keys(after) as (keyof WebGpuCounters)[]) after[name] -= before[name];
    return after;
  }

  test("a warm step is one submit and creates nothing, wherever its allocations are", async () => {
    const job = new Job(backend);
    job.allocations = Infinity;
    job.map([64], (body) => body.output(body.input().add(body.number(0))));
    for (let i = 0; i < 10; i++) job.contract(matmul(16, 16, 16));
    job.group(
      Array.from({ length: 50 }, (_, i) => 1 + 61 * i),
      (body) => body.output(body.input().mul(2)),
    );
    const executable = prepareApart(job);
    const step = async (count: number) => {
      backend.allocate(1000 * count);
      const allocations = job.buffers.map(({ contents }) => backend.allocate(contents.byteLength));
      backend.write(allocations[0], new Float32Array(64).fill(100));
      executable.run(allocations, new Int32Array(Float32Array.of(count).buffer), named("step"));
      const losses = [download(backend, allocations[1], 1), download(backend, allocations[1], 2)];
      for (const allocation of allocations) backend.free(allocation);
      expect((await Promise.all(losses)).flat()).toEqual([100 + count, 100 + count, 100 + count]);
    };
    await step(1);
    for (const count of [2, 3, 4]) {
      const cost = await costOf(() => step(count));
      expect(cost).toMatchObject({
        submits: 1,
        dispatches: 12,
        uploads: 2,
        readbacks: 1,
        bindGroups: 0,
        buffers: 0,
        pipelines: 0,
      });
      expect(cost.uploadedBytes).toBeLessThan(8192);
    }
  });

  test("eager ops share submits, also while they wait for a pipeline", async () => {
    const [x, y] = [upload(backend, [1, 2, 3]), backend.allocate(12)];
    const cost = await costOf(async () => {
      const double = doubling(backend, 3);
      for (let i = 0; i < 1000; i++) double(x, y);
      expect(await download(backend, y)).toEqual([2, 4, 6]);
    });
    expect(cost.dispatches).toBe(1000);
    expect(cost.submits).toBeLessThanOrEqual(5);
  });

  test.each([3, 100_000])("a write of %i elements stays behind the runs that use its memory", async (length) => {
    const double = doubling(backend, length);
    const input = backend.allocate(length * 4);
    for (const _ of ["cold", "warm"]) {
      const outputs = [1, 2, 3].map((value) => {
        const output = backend.allocate(length * 4);
        backend.write(input, new Float32Array(length).fill(value));
        double(input, output);
        return output;
      });
      expect(await Promise.all(outputs.map((output) => download(backend, output, 1)))).toEqual([[2], [4], [6]]);
    }
  });

  test("a plan with more parameters than one submit holds", async () => {
    const job = new Job(backend);
    const count = job.input([4], { fill: [0] });
    for (let i = 0; i < 5000; i++) job.map([4], (body) => body.store(count, body.load(count).add(1)));
    expect([...(await checkJob(job)).buffers[0]]).toEqual([5000, 5000, 5000, 5000]);
  });

  test("a kernel reaches a buffer in each of as many slabs as it may have buffers", async () => {
    const { maxBuffers, slabBytes, alignment } = backend.limits;
    const job = new Job(backend);
    job.map([2], (body) =>
      body.output(Array.from({ length: maxBuffers - 1 }, () => body.input()).reduce((a, b) => a.add(b))),
    );
    const allocations: Allocation[] = job.buffers.map((_, i) => {
      const allocation = upload(backend, [10 ** i, i]);
      // Never used, so it takes addresses and no memory.
      backend.allocate(slabBytes - alignment);
      return allocation;
    });
    const executable = prepareApart(job);
    executable.run(allocations, new Int32Array(0), named("sum"));
    expect(await download(backend, allocations[6])).toEqual([111_111, 15]);
    executable.run(allocations.toReversed(), new Int32Array(0), named("sum"));
    expect(await download(backend, allocations[0])).toEqual([222_221, 30]);
  });

  test("a group's members may be in different slabs", async () => {
    const job = new Job(backend);
    job.group([2, 2, 2], (body) => body.output(body.input().neg()));
    const allocations = job.buffers.map((_, i) => {
      if (i === 3) backend.allocate(backend.limits.slabBytes - 3 * backend.limits.alignment);
      return upload(backend, [i + 1, i + 2]);
    });
    prepareApart(job).run(allocations, new Int32Array(0), named("group"));
    const outputs = await Promise.all([1, 3, 5].map((i) => download(backend, allocations[i])));
    expect(outputs.flat()).toEqual([-1, -2, -3, -4, -5, -6]);
  });
});
