import type { Backend } from "@kindling/graph";
import { convolutionPasses, Job, runJob } from "@kindling/kernel-suite";
import { describe, expect, onTestFinished, test } from "vitest";
import { createCpuBackend } from "../src/index.ts";
import { suitsWinograd } from "../src/kernels/convolution/winograd.ts";
import { tiers } from "./tiers.ts";

const WIDEST = { lanes: 16, vectorRegisters: 32, machineCode: "avx512" };

/** A kernel that is cut into parts is never done in tiles, and one part is the whole. */
async function bothWays(
  backend: Backend,
  sizes: object,
  view: (job: Job, side: string) => object,
): Promise<Float32Array[]> {
  const job = new Job(backend);
  const { pass, order, ...given } = sizes;
  const spec = convolutionPasses({ inputs: 96, outputs: 112, window: 3, ...given })[pass];
  const [left, right] = ["left", "right"].map((side) => ({ ...spec[side], ...view(job, side) }));
  job.contract({ ...spec, left, right }, (body) =>
    body.rowOutput(body.product().add(body.input({ order: [4] })), order && { order }),
  );
  const [kernel] = job.kernels;
  expect(suitsWinograd(kernel, WIDEST)).toBe(true);
  const result = async () => new Float32Array((await runJob(job)).buffers[kernel.stores[0].buffer].buffer);
  const tiled = await result();
  job.kernels[0] = { ...kernel, parts: { count: 1, length: kernel.sizes[kernel.reduced.indexOf(true)], stride: 0 } };
  return [tiled, await result()];
}

const PASSES = [
  { pass: "forward with weights as stored" },
  { pass: "weight gradient" },
  { pass: "weight gradient", order: [0, 4, 3, 1, 2] },
];

describe.each((await tiers()).flatMap((native) => PASSES.map((pass) => [native, pass])))(
  "native: %s, %o",
  (native, pass) => {
    const start = async () => {
      const backend = await createCpuBackend({ threads: 2, native });
      onTestFinished(() => backend.dispose());
      return backend;
    };

    test.each([
      { batch: 1, height: 41, width: 39 },
      { batch: 7, height: 15, width: 16 },
    ])("whole numbers come out as they do directly, over several passes: %o", async (sizes) => {
      const [tiled, direct] = await bothWays(await start(), { ...sizes, ...pass }, () => ({}));
      expect(tiled.every((value, i) => value === direct[i])).toBe(true);
    });

    test.each([
      ["left", Infinity],
      ["left", -1e12],
      ["right", Infinity],
    ])("with one element on the %s at %d, every result is the direct one", async (where, value) => {
      const spiked = (_: Job, side: string) => ({
        fill: (i: number) => (side === where && i === 30_000 ? value : (i % 7) - 3),
      });
      const [tiled, direct] = await bothWays(await start(), { ...pass, batch: 2, height: 19, width: 21 }, spiked);
      expect(direct.some((result) => !(Math.abs(result) < 1e11))).toBe(true);
      expect(tiled.findIndex((result, i) => !Object.is(result + 0, direct[i] + 0))).toBe(-1);
    });

    test("other numbers agree to rounding", async () => {
      const [tiled, direct] = await bothWays(await start(), { ...pass, batch: 2, height: 20, width: 20 }, (job) =>
        job.uniform(),
      );
      const largest = (values: Float32Array) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
      expect(largest(tiled.map((value, i) => value - direct[i])) / largest(direct)).toBeLessThan(2e-6);
    });
  },
);
