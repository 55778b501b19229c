import { checkJob, convolutionPasses, Job, matmul, runJob } from "@kindling/kernel-suite";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { createCpuBackend } from "../../src/index.ts";
import { instructionSets as setsOf } from "../../src/native/processor.ts";
import { Assembler } from "../../src/x86/assembler.ts";
import { SYSTEM_V, WINDOWS } from "../../src/x86/stubs.ts";
import { instructionSets } from "../tiers.ts";
import { lostRegisters } from "./kept-registers.ts";

const sets = await instructionSets();
afterEach(() => vi.restoreAllMocks());

async function start(native, threads = 2) {
  const backend = await createCpuBackend({ threads, native });
  onTestFinished(() => backend.dispose());
  return backend;
}

const convolution = { batch: 2, height: 7, width: 5, inputs: 5, outputs: 19, window: 3 };
const KERNELS: Record<string, (job: Job) => void> = {
  map: (job) => job.map([1001], (body) => body.output(body.input().add(1))),
  "map of reversed rows": (job) => job.map([19, 33], (body) => body.output(body.input({ strides: [-33, 1] }))),
  group: (job) => job.group([513, 301], (body) => body.output(body.input().neg())),
  "row maxima": (job) =>
    job.loop({ sizes: [33, 97], over: [1] }, (body) => body.rowOutput(body.reduce("max", body.input()))),
  "column sums in parts": (job) =>
    job.loop({ sizes: [90, 33], over: [0], parts: 3 }, (body) => body.rowOutput(body.reduce("sum", body.input()))),
  "product in parts": (job) => job.contract({ ...matmul(21, 35, 300), parts: 3 }),
  ...Object.fromEntries(
    ["nn", "nt", "tn", "tt"].map((it) => [`product ${it}`, (job) => job.contract(matmul(37, 49, 33, it))]),
  ),
  ...Object.fromEntries(
    Object.entries(convolutionPasses(convolution)).map(([it, spec]) => [it, (job) => job.contract(spec)]),
  ),
};

/** The job's plan, with each buffer all of an allocation. */
function bare(job: Job) {
  const buffers = job.buffers.map(({ contents }, allocation) => ({
    allocation,
    byteOffset: 0,
    bytes: contents.byteLength,
  }));
  const executable = job.backend.prepare({ kernels: job.kernels, buffers, numberCount: job.numbers.length });
  return (allocations, numbers = job.numbers) =>
    executable.run(allocations, Int32Array.from(numbers), { describe: () => "a test job" });
}

describe.each(sets)("%s", (set) => {
  test("kernels work across 2 GiB and up to the end of 4 GiB, on several threads", async () => {
    const backend = await start(set);
    const job = new Job(backend);
    job.contract(matmul(70, 90, 110));
    job.map([300_001], (body) => body.output(body.input().add(1)));
    for (const build of Object.values(KERNELS)) build(job);
    // Pages that are never touched take no memory.
    for (const below of [2 ** 31 - 3_000_000, backend.limits.maxBytes - 4_000_000]) {
      const filler = backend.allocate(below);
      await checkJob(job);
      backend.free(filler);
    }
  });

  test.each(Object.keys(KERNELS))("%s: each buffer may be the last in memory", async (title) => {
    const backend = await start(set, 1);
    const job = new Job(backend);
    KERNELS[title](job);
    const { buffers: expected } = await runJob(job);
    for (const [last, { contents }] of job.buffers.entries()) {
      // Taking everything once joins all that was freed before.
      backend.free(backend.allocate(backend.limits.maxBytes));
      const room = backend.allocate(2 ** 22);
      const filler = backend.allocate(backend.limits.maxBytes - room.bytes - Math.ceil(contents.byteLength / 64) * 64);
      const final = backend.allocate(contents.byteLength);
      expect(() => backend.allocate(1)).toThrow("out of CPU memory");
      backend.free(room);
      const allocations = job.buffers.map(({ contents }, i) => {
        const allocation = i === last ? final : backend.allocate(contents.byteLength);
        backend.write(allocation, contents);
        return allocation;
      });
      bare(job)(allocations);
      expect(allocations.map((it) => new Float32Array(backend.readSync(it, 0, it.bytes)))).toEqual(expected);
      for (const allocation of [filler, ...allocations]) backend.free(allocation);
    }
  });

  test.each(Object.keys(KERNELS))("%s: is refused if any allocation is one element short", async (title) => {
    const job = new Job(await start(set));
    KERNELS[title](job);
    const run = bare(job);
    const allocate = (short: number) =>
      job.buffers.map(({ contents }, i) => job.backend.allocate(contents.byteLength - (i === short ? 4 : 0)));
    run(allocate(-1));
    for (const short of job.buffers.keys()) expect(() => run(allocate(short))).toThrow("a kernel would reach bytes");
  });

  test("a shift or an offset that leaves the allocation is refused before anything is written", async () => {
    const job = new Job(await start(set));
    job.map([1000], (body) => body.output(body.input({ shift: 8, fill: [1] })));
    const allocations = job.buffers.map(({ contents }) => {
      const allocation = job.backend.allocate(contents.byteLength);
      job.backend.write(allocation, contents);
      return allocation;
    });
    const first = () => new Float32Array(job.backend.readSync(allocations[1], 0, 4))[0];
    const run = bare(job);
    // 2^30 elements are no bytes at all in 32 bits.
    for (const shift of [9, -1, 2 ** 30, -(2 ** 31)]) expect(() => run(allocations, [shift])).toThrow(RangeError);
    expect(first()).toBeNaN();
    for (const shift of [0, 8]) run(allocations, [shift]);
    expect(first()).toBe(1);

    job.kernels[0].stores[0].offset = -1;
    expect(() => bare(job)(allocations)).toThrow("would reach bytes -4 to 3996 of an allocation of 4000");
  });

  test.each([
    ["linux", SYSTEM_V],
    ["win32", WINDOWS],
  ] as const)("the entry stub keeps the registers that %s asks for", (system, convention) => {
    expect(lostRegisters(system, convention, set)).toEqual([]);
  });

  test("the check of kept registers finds one that is lost", () => {
    expect(lostRegisters("win32", { ...WINDOWS, keptVectors: WINDOWS.keptVectors.slice(1) }, set)).toEqual(["xmm6"]);
  });
});

describe.runIf(sets.length > 0)("the self-test", () => {
  function miswrite(wrongSets: string[], from: string, to: string) {
    const { vector } = Assembler.prototype;
    vi.spyOn(Assembler.prototype, "vector").mockImplementation(function (mnemonic, ...rest) {
      vector.call(this, mnemonic === from && wrongSets.includes(this.set) ? to : mnemonic, ...rest);
    });
  }

  test.each([
    ["vfmadd231ps", "vmulps"],
    ["vpcmpgtd", "vpcmpeqd"],
    ["vpermps", "vandps"],
    ["vcvtps2pd", "vcvtdq2pd"],
  ])("fails with %s written as %s, and WebAssembly runs", async (from, to) => {
    miswrite(sets, from, to);
    const backend = await start(true);
    expect(backend.info.features.native).toEqual({
      enabled: false,
      reason: expect.stringContaining("failed its self-test"),
    });
    const job = new Job(backend);
    job.contract(matmul(37, 49, 33));
    await checkJob(job);
    for (const set of sets) await expect(start(set)).rejects.toThrow(`the code for ${set} failed its self-test`);
  });

  test("leaves AVX2 when only AVX-512 is wrong", async () => {
    miswrite(["avx512"], "vfmadd231ps", "vmulps");
    expect((await start(true)).info.description).toMatch(/with avx2$/);
  });
});

test("a set needs both the processor's and the system's support", () => {
  const found = ({ leaves = 7, basic = -1, extended = -1, saved = 0xe7 }) =>
    setsOf((instruction, leaf) => {
      if (instruction === "xgetbv" && !(basic & (1 << 27))) throw new Error("an illegal instruction");
      return instruction === "xgetbv"
        ? Uint32Array.of(saved)
        : Uint32Array.of(leaves, extended, leaf === 1 ? basic : 0);
    });
  expect(found({})).toEqual(["avx512", "avx2"]);
  for (const it of [{ saved: 7 }, { extended: ~(1 << 16) }, { extended: ~(1 << 17) }])
    expect(found(it)).toEqual(["avx2"]);
  for (const bit of [12, 27, 28]) expect(found({ basic: ~(1 << bit) })).toEqual([]);
  for (const it of [{ saved: 3 }, { leaves: 6 }, { extended: ~(1 << 5) }, { extended: ~(1 << 8) }])
    expect(found(it)).toEqual([]);
});
