import { convolutionPasses, Job, matmul, PreparedJob } from "@kindling/kernel-suite";
import { afterEach, describe, expect, test, vi } from "vitest";
import { createCpuBackend } from "../src/index.ts";
import { Heap } from "../src/runtime/heap.ts";
import { PackedWeights } from "../src/runtime/packed-weights.ts";
import { tiers } from "./tiers.ts";

const strided = { batch: 1, height: 15, width: 15, inputs: 128, outputs: 128, window: 3, stride: 2 };
const PRODUCTS = {
  "a layer with a narrow last panel": matmul(50, 336, 401, "nt"),
  "a gradient's layout, in parts": { ...matmul(37, 64, 2100), parts: 3 },
  "a convolution": Object.values(convolutionPasses(strided))[0],
};

afterEach(() => void vi.restoreAllMocks());

describe.each(await tiers())("with native: %s", (native) => {
  test.each(Object.keys(PRODUCTS))("%s gives the same bits from packed weights, until they change", async (name) => {
    const backend = await createCpuBackend({ native });
    const copyOf = vi.spyOn(PackedWeights.prototype, "copyOf");
    const job = Object.assign(new Job(backend, name), { allocations: Infinity });
    const { left, right, ...spec } = PRODUCTS[name];
    job.contract({ ...spec, left: { ...left, ...job.uniform() }, right: { ...right, ...job.uniform() } });
    const prepared = new PreparedJob(job);
    const allocations = prepared.upload();
    const [, weights, result] = prepared.plan.buffers;
    const run = () => {
      copyOf.mockClear();
      prepared.executable.run(allocations, new Int32Array(), prepared.report);
      const bits = Buffer.from(backend.readSync(allocations[2], result.byteOffset, result.bytes)).toString("base64");
      return { bits, isPacked: copyOf.mock.results.some(({ value }) => value) };
    };
    const doubling = new Job(backend);
    doubling.map([weights.bytes / 4], (body) => {
      const all = doubling.input([weights.bytes / 4]);
      body.store(all, body.load(all).mul(2));
    });
    const update = backend.prepare({ kernels: doubling.kernels, buffers: [weights], numberCount: 0 });
    const changes = [
      () => update.run(allocations, new Int32Array(), prepared.report),
      () => backend.write(allocations[1], Float32Array.of(7), weights.byteOffset),
      () => {},
    ];
    const { usedBytes } = backend.memory();
    const seen = new Set<string>();
    for (const change of changes) {
      const runs = Array.from({ length: 10 }, run);
      expect([runs[0].isPacked, runs[9].isPacked, backend.memory().usedBytes]).toEqual([false, true, usedBytes]);
      for (const { bits } of runs) seen.add(bits);
      expect(seen.size).toBe(changes.indexOf(change) + 1);
      change();
    }
    backend.dispose();
  });

  test("views of the same weights each get a copy of their own, which goes when the weights are freed", async () => {
    const backend = await createCpuBackend({ native });
    const copyOf = vi.spyOn(PackedWeights.prototype, "copyOf");
    const job = Object.assign(new Job(backend, "tied"), { allocations: Infinity });
    const { left, right, ...spec } = matmul(50, 384, 384, "nt");
    job.contract({ ...spec, left: { ...left, ...job.uniform() }, right: { ...right, ...job.uniform(), after: 384 } });
    const prepared = new PreparedJob(job);
    const allocations = prepared.upload();
    const { buffers } = prepared.plan;
    const [kernel] = job.kernels;
    const views = [{}, { offset: 384 }, { strides: [0, 1, 384] }].map((view) =>
      backend.prepare({ kernels: [{ ...kernel, right: { ...kernel.right, ...view } }], buffers, numberCount: 0 }),
    );
    const runAll = () =>
      views.map((executable) => {
        executable.run(allocations, new Int32Array(), prepared.report);
        return Buffer.from(backend.readSync(allocations[2], buffers[2].byteOffset, buffers[2].bytes)).toString("hex");
      });
    const rounds = Array.from({ length: 5 }, runAll);
    expect(new Set(rounds.flat()).size).toBe(views.length);
    expect(rounds[4]).toEqual(rounds[0]);
    const copies = copyOf.mock.results.slice(-views.length).map(({ value }) => value);
    expect(copies.filter(({ chunk }) => chunk)).toHaveLength(views.length);
    backend.free(allocations[1]);
    expect(copies.filter(({ chunk }) => chunk)).toEqual([]);
    backend.dispose();
  });

  test("a convolution in Winograd's tiles gives the same bits however often it runs", async () => {
    const backend = await createCpuBackend({ native });
    const job = Object.assign(new Job(backend, "tiles"), { allocations: Infinity });
    const passes = convolutionPasses({ ...strided, height: 20, width: 20, stride: 1 });
    const { left, right, ...spec } = passes["forward with weights as stored"];
    job.contract({ ...spec, left: { ...left, ...job.uniform() }, right: { ...right, ...job.uniform() } });
    const prepared = new PreparedJob(job);
    const allocations = prepared.upload();
    const { byteOffset, bytes } = prepared.plan.buffers[2];
    const runs = Array.from({ length: 10 }, () => {
      prepared.executable.run(allocations, new Int32Array(), prepared.report);
      return Buffer.from(backend.readSync(allocations[2], byteOffset, bytes)).toString("base64");
    });
    expect(new Set(runs).size).toBe(1);
    backend.dispose();
  });
});

test("copies stay within their budget, and their memory is used again", () => {
  const memory = { size: 2 ** 28, maxBytes: 2 ** 32, advice: "", prepareFor() {}, growTo: () => true };
  const heap = new Heap(memory, 0);
  const packed = new PackedWeights(heap, memory);
  const pack = () => {
    const weights = { bytes: 30 * 2 ** 20 };
    packed.isSteady(weights);
    return packed.copyOf(weights, { key: "", bytes: weights.bytes }, () => {});
  };
  const [first, second, third] = [pack(), pack(), pack()];
  expect([Boolean(first), Boolean(second), third, heap.usedBytes]).toEqual([true, true, undefined, 0]);
  expect([packed.clear(), packed.clear(), pack().address]).toEqual([true, false, first.address]);
});
