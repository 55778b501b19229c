// With few threads each takes whole bands of tiles, and with many they share each stage. The bits must not tell.
import { compareOutcomes, convolutionPasses, Job, runJob } from "@kindling/kernel-suite";
import { afterAll, describe, expect, test } from "vitest";
import { CpuBackend } from "../src/cpu-backend.ts";
import { createCpuBackend } from "../src/index.ts";
import { suitsWinograd, winograd } from "../src/kernels/convolution/winograd.ts";
import { platform } from "../src/platform/node.ts";
import { instructionSets, tiers } from "./tiers.ts";

const WIDEST = { lanes: 16, vectorRegisters: 32, machineCode: "avx512" };

const SHAPES = {
  "several images to a band, and some left over": { batch: 23, height: 12, width: 9 },
  "rows of an image, with odd edges": { batch: 2, height: 37, width: 31 },
  "rows too long for a band": { batch: 1, height: 5, width: 403 },
  "one column": { batch: 3, height: 401, width: 2 },
};

const EPILOGUES = {
  "a bias": (body) => body.rowOutput(body.product().add(body.input({ order: [4] }))),
  "an index, a number and a shifted residual, channels first": (body) => {
    const index = body.index([7, 5, 3, 0, 1, 0, 0, 0]).and(15).cast("f32");
    const residual = body.input({ order: [0, 1, 2, 3, 4], shift: 8 });
    body.rowOutput(body.product().add(index).mul(body.number(3)).add(residual), { order: [0, 3, 4, 1, 2] });
  },
};

function convolve(backend, shape, epilogue, view = () => ({})) {
  const job = Object.assign(new Job(backend), { allocations: Infinity });
  const spec = convolutionPasses({ inputs: 52, outputs: 75, window: 3, ...shape })["forward with weights as stored"];
  job.contract({ ...spec, left: { ...spec.left, ...view(job) }, right: { ...spec.right, ...view(job) } }, epilogue);
  expect(suitsWinograd(job.kernels[0], WIDEST)).toBe(true);
  return job;
}

/** A kernel that is cut into parts is never done in tiles, and one part is the whole. */
async function expectDirectResults(job) {
  const tiled = await runJob(job);
  job.kernels[0] = { ...job.kernels[0], parts: { count: 1, length: 3, stride: 0 } };
  compareOutcomes(job, tiled, await runJob(job), {}, "the direct kernel");
}

test.each(Object.entries(SHAPES))("two threads take bands of %s, and five do not", async (_, shape) => {
  const backend = await createCpuBackend({ threads: 1 });
  const [kernel] = convolve(backend, shape, EPILOGUES["a bias"]).kernels;
  backend.dispose();
  const hasBands = (threads) => {
    const { chains } = winograd(kernel, { portable: { lanes: 4, vectorRegisters: 16, threads } });
    return chains.some(({ sizes }) => sizes.length > 0);
  };
  expect([2, 5].map(hasBands)).toEqual([true, false]);
});

describe.each(await tiers())("native: %s", async (native) => {
  const [one, two, five] = await Promise.all([1, 2, 5].map((threads) => createCpuBackend({ threads, native })));
  afterAll(() => {
    for (const backend of [one, two, five]) backend.dispose();
  });

  describe.each(Object.entries(SHAPES))("%s", (_, shape) => {
    test.each(Object.entries(EPILOGUES))("whole numbers come out as they do directly, with %s", (_, epilogue) =>
      expectDirectResults(convolve(two, shape, epilogue)),
    );

    test("any number of threads gives the same bits", async () => {
      const job = convolve(one, shape, EPILOGUES["a bias"], (job) => job.uniform());
      const alone = await runJob(job);
      for (const backend of [two, five])
        compareOutcomes(job, await runJob(job, backend), alone, { signedZeros: true }, "one thread");
    });
  });

  test("an epilogue with too many arguments for a chain still runs", () =>
    expectDirectResults(
      convolve(two, SHAPES["several images to a band, and some left over"], (body) => {
        const terms = Array.from({ length: 300 }, () => body.input({ order: [0, 1, 2] }));
        body.rowOutput(terms.reduce((sum, term) => sum.add(term), body.product()));
      }),
    ));
});

test.each(await instructionSets())(
  "threads change no bit where %s fuses multiply-adds and WebAssembly does not",
  async (set) => {
    const target = { lanes: 4, vectorRegisters: 16, sharedMemory: true, relaxedSimd: false };
    const [one, five] = [1, 5].map((threads) => new CpuBackend(platform, { ...target, threads }, set));
    const shape = SHAPES["rows of an image, with odd edges"];
    const job = convolve(
      one,
      shape,
      (body) => body.rowOutput(body.product().mul(0.1).tan()),
      (job) => job.uniform(),
    );
    const outcomes = [await runJob(job, five), await runJob(job)];
    for (const backend of [one, five]) backend.dispose();
    compareOutcomes(job, ...outcomes, { signedZeros: true }, "one thread");
  },
);
