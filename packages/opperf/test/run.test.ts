import { createCpuBackend } from "@kindling/backend-cpu";
import * as k from "@kindling/tensor";
import { beforeAll, describe, expect, test } from "vitest";
import { type PerformanceTestOptions, type Progress, runPerformanceTest } from "../src/index.ts";
import { defaultInputs } from "../src/inputs/defaults.ts";
import { SIZES } from "../src/inputs/sizes.ts";
import { percentile, summarize } from "../src/report/statistics.ts";

const builtIn = k.listOps();
const names = builtIn.map(({ name }) => name);
const once = { warmup: 0, runs: 1 };
const tiny = { ...once, sizes: ["tiny"] } as const;

let onCall: (input: k.Tensor) => void = () => {};
const spied = k
  .defineOp("spied", { args: [k.t.tensor.arg("input")], returns: k.t.tensor, meta: { category: "custom" } })
  .implement((input) => {
    onCall(input);
    return input.exp();
  });

async function spy(listener: typeof onCall, options: PerformanceTestOptions) {
  onCall = listener;
  return runPerformanceTest(spied, options).finally(() => {
    onCall = () => {};
  });
}

async function one(op: string, inputs: Record<string, unknown>, options: PerformanceTestOptions = {}) {
  return (await runPerformanceTest(op, { ...once, ...options, inputs: [inputs] })).results[0];
}

beforeAll(async () => k.useBackend(await createCpuBackend({ threads: 1 })));

describe("default inputs", () => {
  test.each(SIZES)("every public op has them at the %s size", (size) => {
    expect(builtIn.filter((op) => defaultInputs(op, size, "float32").length === 0).map(({ name }) => name)).toEqual([]);
  });

  test.each(["native", "wall"] as const)("every op runs on them under %s, and frees all it made", async (profiler) => {
    const { usedBytes } = k.memoryUsage();
    const { results } = await runPerformanceTest(names, { ...tiny, profiler });
    expect(results.filter((each) => each.error || each.skipped)).toEqual([]);
    expect(new Set(results.map(({ op }) => op))).toEqual(new Set(names));
    expect(k.memoryUsage().usedBytes).toBeLessThanOrEqual(usedBytes);

    const differentiated = new Set(results.filter(({ hasBackward }) => hasBackward).map(({ op }) => op));
    for (const op of ["add", "conv2d", "sort", "maskedSelect", "crossEntropy"]) expect(differentiated).toContain(op);
    for (const op of ["eq", "argmax", "zeros", "detach"]) expect(differentiated).not.toContain(op);
  });

  test.each(["int32", "uint8", "bool"] as const)("for %s, an op runs or says that it cannot", async (dtype) => {
    const { results } = await runPerformanceTest(names, { ...tiny, dtype });
    expect(results.filter(({ error }) => error)).toEqual([]);
    expect(results.find(({ op }) => op === "mul")).toMatchObject({
      hasBackward: false,
      inputs: expect.stringContaining(dtype),
    });
    expect(results.find(({ op }) => op === "layerNorm")?.skipped).toContain("float32");
  });

  test("a user's op is found, and fails by name if its inputs cannot be guessed", async () => {
    const args = [k.t.tensor.arg("input"), k.t.int.arg("times")] as const;
    k.defineOp("scaled", { args, returns: k.t.tensor, meta: { category: "custom" } }).implement((x, n) => x.mul(n));
    const { results } = await runPerformanceTest(undefined, tiny);
    expect(results.find(({ op }) => op === "spied")?.backward).toBeDefined();
    expect(results.filter(({ error }) => error)).toMatchObject([
      { op: "scaled", error: expect.stringContaining("no default inputs") },
    ]);
    expect((await one("scaled", { input: [4], times: 3 })).forward).toBeDefined();
  });
});

describe("given inputs", () => {
  test.each(["native", "wall"] as const)(
    "%s takes shapes, specs, data, tensors, lists and options",
    async (profiler) => {
      const own = k.ones([2, 3]);
      const tensors = [[2, 3], { shape: [2, 3], low: 1, high: 2 }, { data: [[1, 2, 3]] }, own];
      const result = await one("cat", { dim: 0, tensors }, { profiler });
      expect(result.error).toBeUndefined();
      expect(result.inputs).toBe(
        "tensors: [float32(2, 3), float32(2, 3), float32([[1, 2, 3]]), float32(2, 3)], dim: 0",
      );
      expect([own.requiresGrad, own.sum().itemSync()]).toEqual([false, 6]);
    },
  );

  test("an array is a shape only where a tensor is wanted", async () => {
    const indices = [[0, 2], { shape: [5], dtype: "int32", high: 4 }];
    const result = await one("index", { input: [3, 4], indices });
    expect(result).toMatchObject({ inputs: "input: float32(3, 4), indices: [[0, 2], int32(5)]", hasBackward: true });
  });

  test("values are the same each time, and the caller's random stream is left alone", async () => {
    const seen: number[][] = [];
    for (const seed of [1, 2]) {
      k.manualSeed(seed);
      await spy((x) => seen.push([...x.dataSync()]), { ...once, inputs: [{ input: [3] }] });
      expect(k.getRandomState()).toEqual({ seed, counter: 0 });
    }
    expect(new Set(seen[0]).size).toBe(3);
    expect(seen.at(-1)).toEqual(seen[0]);
  });

  test.each([
    ["matmull", {}, 'unknown op "matmull"; did you mean "matmul"?'],
    [Math.abs, {}, "not a registered op"],
    ["abs", { run: 1 }, 'Did you mean "runs"'],
    ["abs", { runs: 0 }, "runs must be a whole number from 1"],
    ["abs", { warmup: 1.5 }, "warmup must be a whole number from 0"],
    ["abs", { profiler: "perf" }, '"native", "wall"'],
    ["abs", { device: "tpu" }, 'unknown device "tpu"'],
    ["abs", { inputs: [] }, "one or more cases"],
    ["abs", { inputs: { abss: [{}] } }, 'did you mean "abs"'],
    ["abs", { inputs: [{ inptu: [2] }] }, 'unknown parameter of abs "inptu"; did you mean "input"?'],
    ["abs", { inputs: [{ input: { shape: [-1] } }] }, "shape must be a shape, not [-1]"],
    ["abs", { inputs: [{ input: { shap: [1] } }] }, 'Did you mean "shape"'],
  ])("%s with %j is refused", async (op, options, message) => {
    await expect(runPerformanceTest(op, options as PerformanceTestOptions)).rejects.toThrow(message);
  });
});

describe("measuring", () => {
  test.each(["native", "wall"] as const)("%s warms up and keeps every case", async (profiler) => {
    const calls = [0, 0, 0];
    const inputs = [{ input: [1] }, { input: [2] }, { input: [2] }];
    const { results } = await spy((x) => calls[x.numel()]++, { inputs, profiler, warmup: 0, runs: 3 });
    expect(results.map(({ inputs }) => inputs)).toEqual([1, 2, 2].map((size) => `input: float32(${size})`));
    expect(calls).toEqual([0, 4, 8]);

    calls.fill(0);
    await spy((x) => calls[x.numel()]++, { inputs: inputs.slice(0, 2), profiler, warmup: 2000, runs: 1 });
    expect(Math.min(calls[1], calls[2])).toBeGreaterThanOrEqual(2002);
  });

  test("the run that compiles is never counted", async () => {
    let waits = 1;
    const slowAtFirst = () => waits-- > 0 && Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);
    const { results } = await spy(slowAtFirst, { ...tiny, profiler: "wall" });
    expect(results[0].total?.p99).toBeLessThan(1500);
  });

  test("memory is the allocator's peak, in bytes, of this case alone", async () => {
    const bystander = k.zeros([2 ** 20]);
    const inputs = { input: [256, 256] };
    const bytes = 4 * 256 * 256;
    expect((await one("exp", inputs, { runBackward: false })).peakBytes).toBe(2 * bytes);
    expect((await one("exp", inputs)).peakBytes).toBe(4 * bytes);
    expect(await one("exp", inputs, { profiler: "python" })).not.toHaveProperty("peakBytes");
    bystander.dispose();
  });

  test("a view takes no kernel time, which is kept, and has no throughput", async () => {
    const view = await one("t", { input: [64, 64] }, { runBackward: false });
    expect(view.forward).toMatchObject({ mean: 0, kernels: 0 });
    expect(view).not.toHaveProperty("backward");
    expect(await one("t", { input: [64, 64] }, { profiler: "wall" })).not.toHaveProperty("throughput");
  });

  test.each([
    ["matmul", { input: [8, 16], other: [16, 32] }, 2 * 8 * 16 * 32],
    ["conv2d", { input: [1, 4, 5, 5], weight: [6, 2, 3, 3], groups: 2 }, 2 * (6 * 3 * 3) * (2 * 3 * 3)],
    ["convTranspose3d", { input: [1, 2, 2, 2, 2], weight: [2, 3, 2, 2, 2] }, 2 * (2 * 8) * (3 * 8)],
    ["einsum", { equation: "ij,kj->ik", operands: [{ shape: [2, 3] }, { shape: [5, 3] }] }, 2 * 2 * 3 * 5],
    ["scaledDotProductAttention", { query: [2, 3, 4], key: [2, 5, 4], value: [2, 5, 6] }, 2 * 2 * 3 * 5 * (4 + 6)],
  ])("%s is rated by its arithmetic", async (op, inputs, flops) => {
    const { results, ceilings } = await runPerformanceTest(op, { ...once, inputs: [inputs] });
    const [{ throughput, forward }] = results;
    expect(throughput?.unit).toBe("GFLOP/s");
    expect(Number(throughput?.gflops) * Number(forward?.p50) * 1e6).toBeCloseTo(flops);
    expect(Number(throughput?.share) * ceilings.gflops).toBeCloseTo(Number(throughput?.gflops), 9);
  });

  test.each([
    ["add", { input: [8, 16], other: [16] }, 4 * (128 + 16 + 128)],
    ["embedding", { input: { shape: [3], dtype: "int32", high: 9 }, weight: [1000, 8] }, 4 * (3 + 24 + 24)],
  ])("%s is rated by the bytes it must move", async (op, inputs, bytes) => {
    const { throughput, forward } = await one(op, inputs);
    expect(throughput?.unit).toBe("GB/s");
    expect(Number(throughput?.gbps) * Number(forward?.p50) * 1e6).toBeCloseTo(bytes);
  });

  test("percentiles interpolate linearly", () => {
    expect(summarize([40, 10, 30, 20, 100])).toEqual({
      mean: 40,
      min: 10,
      p50: 30,
      p90: expect.closeTo(76),
      p99: expect.closeTo(97.6),
    });
    expect(percentile([7], 99)).toBe(7);
  });
});

describe("a run", () => {
  test("records a failing case and goes on", async () => {
    const inputs = { matmul: [3, 4].map((depth) => ({ input: [2, 4], other: [depth, 2] })) };
    const { usedBytes } = k.memoryUsage();
    const { results } = await runPerformanceTest([k.matmul, "abs"], { ...tiny, inputs });
    expect(results.map(({ op, error }) => [op, error !== undefined])).toEqual([
      ["matmul", true],
      ["matmul", false],
      ["abs", false],
    ]);
    expect(k.memoryUsage().usedBytes).toBeLessThanOrEqual(usedBytes);
  });

  test("reports each row as it finishes", async () => {
    const seen: Progress[] = [];
    const { results } = await runPerformanceTest(["abs", "neg"], { ...tiny, onProgress: (each) => seen.push(each) });
    expect(seen).toEqual(results.map((result, at) => ({ result, done: at + 1, total: 2 })));
  });

  test("can be stopped from a timer in the middle of a case", async () => {
    const controller = new AbortController();
    const { usedBytes } = k.memoryUsage();
    const abortSoon = () => setTimeout(() => controller.abort(new Error("enough")));
    await expect(spy(abortSoon, { runs: 1_000_000, signal: controller.signal })).rejects.toThrow("enough");
    expect(k.memoryUsage().usedBytes).toBeLessThanOrEqual(usedBytes);
  });

  test("is refused while another is under way", async () => {
    const first = runPerformanceTest("abs", tiny);
    await expect(runPerformanceTest("abs", tiny)).rejects.toThrow("already running");
    expect((await first).results).toHaveLength(1);
  });
});
