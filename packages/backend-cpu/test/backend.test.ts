import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { checkJob, Job, matmul, PreparedJob, runJob } from "@kindling/kernel-suite";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { CpuBackend } from "../src/cpu-backend.ts";
import { type CpuKernelSource, createCpuBackend } from "../src/index.ts";
import { platform as browser } from "../src/platform/browser.ts";
import { platform } from "../src/platform/node.ts";
import type { Platform } from "../src/platform/platform.ts";

afterEach(() => vi.restoreAllMocks());

function backendOn(changes: Partial<Platform>, threads = 2): CpuBackend {
  const target = { threads, lanes: 4, sharedMemory: true, relaxedSimd: false, vectorRegisters: 16 } as const;
  const backend = new CpuBackend({ ...platform, ...changes }, target);
  onTestFinished(() => backend.dispose());
  return backend;
}

function mapOf(backend: CpuBackend, length: number): Job {
  const job = new Job(backend);
  job.map([length], (body) => body.output(body.input().add(1)));
  return job;
}

test("SIMD, FMA and threads are on with no flag", async () => {
  const backend = await createCpuBackend({ threads: 2 });
  const on = { enabled: true };
  expect(backend.info).toMatchObject({ threads: 2, features: { simd: on, fma: on, threads: on } });
  backend.dispose();
  expect(() => backend.allocate(4)).toThrow("has been disposed");
});

test.each([0, -1, 1.5, Number.NaN, 1e6])("%d threads are refused", async (threads) => {
  await expect(createCpuBackend({ threads })).rejects.toThrow("threads must be a whole number from 1 to 256");
});

test("a page that is not isolated is told which headers it lacks", () => {
  expect(backendOn(browser, 1).info.features.threads.reason).toContain("Cross-Origin-Opener-Policy");
});

test("small kernels start no worker, and large ones finish even if none can start", async () => {
  const startWorker = vi.fn(() => {
    throw new Error("not allowed");
  });
  const backend = backendOn({ startWorker });
  await checkJob(mapOf(backend, 4096));
  expect(startWorker).not.toHaveBeenCalled();
  await checkJob(mapOf(backend, 300_000));
  expect(backend.info.features.threads).toEqual({ enabled: false, reason: "a worker could not start: not allowed" });
});

test("a worker takes tasks, and its failure becomes an error that names the kernel", async () => {
  const broken = (source: string) => `(data) => {
    const { Instance } = WebAssembly;
    WebAssembly.Instance = function (...args) {
      const instance = new Instance(...args);
      return instance.exports.run ? { exports: { run() { throw new Error("a trap in a worker"); } } } : instance;
    };
    (${source})(data);
  }`;
  const backend = backendOn({ startWorker: (source, ...rest) => platform.startWorker(broken(source), ...rest) });
  const prepared = new PreparedJob(mapOf(backend, 1_000_000));
  const allocations = prepared.upload();
  const runOften = () => {
    for (const end = Date.now() + 60_000; Date.now() < end; ) {
      prepared.executable.run(allocations, new Int32Array(), prepared.report);
    }
  };
  expect(runOften).toThrow("kernel 0 of a test job failed on the CPU: a trap in a worker");
  await checkJob(mapOf(backend, 100));
});

test("a trap leaves the pool usable", async () => {
  const backend = backendOn({});
  const job = new Job(backend);
  job.map([300_000], (body) => body.output(body.input().gather(body.number(2 ** 29, "i32"))));
  await expect(runJob(job)).rejects.toThrow("failed on the CPU: memory access out of bounds");
  await checkJob(mapOf(backend, 300_000));
});

test("kernels work up to the end of 4 GiB", async () => {
  const backend = backendOn({});
  const job = new Job(backend);
  job.contract(matmul(70, 90, 110));
  job.map([300_001], (body) => body.output(body.input({ after: 9 }).gather(body.index().and(7))));
  job.loop({ sizes: [33, 999], over: [1] }, (body) => body.rowOutput(body.reduce("max", body.input())));
  const [source, target] = [job.input([60_000]), job.output([60_000], { type: "i32" })];
  job.kernels.push({ kind: "sort", sizes: [60_000], type: "f32", descending: false, source, target });
  // Pages that are never touched take no memory.
  for (const below of [2 ** 31 - 3_000_000, backend.limits.maxBytes - 5_000_000]) {
    const filler = backend.allocate(below);
    expect((await checkJob(job)).fault).toBeUndefined();
    backend.free(filler);
  }
  expect(backend.memory().reservedBytes).toBeGreaterThan(2 ** 32 - 2 ** 21);
});

test.skipIf(Number.parseInt(process.versions.node, 10) >= 24)("the error at 4 GiB names the ways out", () => {
  const backend = backendOn({});
  backend.allocate(3 * 2 ** 30);
  expect(() => backend.allocate(2 ** 30)).toThrow(/the limit is 4294967296\. To make room, run on Node 24.*quantize/);
  expect(backend.allocate(2 ** 29).bytes).toBe(2 ** 29);
});

test("workers that touch fresh memory for a large plan change nothing that is written there meanwhile", async () => {
  const backend = backendOn({});
  await checkJob(mapOf(backend, 300_000));
  const bytes = 2 ** 27;
  backend.prepare({ kernels: [], buffers: [{ allocation: 0, byteOffset: 0, bytes }], numberCount: 0 });
  expect(backend.memory().reservedBytes).toBeGreaterThan(bytes);
  const data = new Int32Array(bytes / 4).fill(7);
  const allocation = backend.allocate(bytes);
  backend.write(allocation, data);
  await checkJob(mapOf(backend, 300_000));
  expect(Buffer.from(backend.readSync(allocation, 0, bytes)).equals(Buffer.from(data.buffer))).toBe(true);
});

test("new shapes of a known class compile nothing", async () => {
  const backend = backendOn({}, 1);
  const jobOf = (n: number): Job => {
    const job = mapOf(backend, n);
    job.contract(matmul(n, 2 * n, n + 3));
    return job;
  };
  const modules = vi.spyOn(WebAssembly, "Module");
  await checkJob(jobOf(24));
  for (const n of [25, 40, 57]) await checkJob(jobOf(n));
  expect(modules).toHaveBeenCalledTimes(2);
});

test("a custom kernel gets its buffers, numbers and shapes", async () => {
  const job = new Job(backendOn({}));
  const source: CpuKernelSource = {
    run(output, [input], [scale], shapes) {
      output.set(Array.from(input, (value) => value * scale + shapes.inputs[0][1]));
    },
  };
  const shape = [2, 3];
  const inputs = [{ buffer: job.input(shape, { type: "i32", fill: (i) => i }).buffer, type: "i32", shape } as const];
  const output = { buffer: job.output(shape).buffer, type: "f32", shape } as const;
  const kernel = { kind: "custom", source, inputs, output, numbers: [job.number(0.5)] } as const;
  job.kernels.push(kernel);
  expect([...(await runJob(job)).buffers[1]]).toEqual([3, 3.5, 4, 4.5, 5, 5.5]);

  job.kernels[0] = { ...kernel, source: { wgsl: "" } };
  await expect(runJob(job)).rejects.toThrow("an object with a method run");
});

test("reads and writes stay inside a live allocation", () => {
  const backend = backendOn({});
  const allocation = backend.allocate(8);
  expect(() => backend.write(allocation, new Float32Array(3))).toThrow(RangeError);
  expect(() => backend.readSync(allocation, 4, 8)).toThrow(RangeError);
  backend.free(allocation);
  expect(() => backend.readSync(allocation, 0, 4)).toThrow("has been freed");
});

test("a process with workers exits by itself, whatever its options", () => {
  const script = `
    import { Expr, ProgramBuilder } from "@kindling/graph";
    import { createCpuBackend } from "./src/index.ts";
    const backend = await createCpuBackend({ threads: 3 });
    const builder = new ProgramBuilder();
    const program = builder.finish([builder.addExpr(Expr.constant(7))]);
    const stores = [{ buffer: 0, offset: 0, strides: [1] }];
    const fill = { kind: "loop", sizes: [1e6], reduced: [false], program, stores, loads: [], indices: [], numbers: [], guards: [] };
    const result = backend.allocate(4e6);
    const buffers = [{ allocation: 0, byteOffset: 0, bytes: 4e6 }];
    backend.prepare({ kernels: [fill], buffers, numberCount: 0 }).run([result], new Int32Array(), {});
    await new Promise((resolve) => setTimeout(resolve, 500));
    console.log(JSON.stringify([new Float32Array(backend.readSync(result, 4e6 - 4, 4))[0], backend.info.threads]));`;
  const options = ["--conditions=@kindling/source", "--import=tsx", "--input-type=module", "--eval", script];
  const cwd = fileURLToPath(new URL("..", import.meta.url));
  expect(execFileSync(process.execPath, options, { cwd, timeout: 60_000, encoding: "utf8" })).toBe("[7,3]\n");
});
