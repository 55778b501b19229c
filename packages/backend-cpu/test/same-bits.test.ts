// Arm has twice the vector registers, and so other tiles. They must not change the order of a sum.
import { compareOutcomes, convolutionPasses, Job, matmul, runJob } from "@kindling/kernel-suite";
import { afterAll, test } from "vitest";
import { CpuBackend } from "../src/cpu-backend.ts";
import { platform } from "../src/platform/node.ts";
import "../src/load-kernels-node.ts";

const image = { batch: 2, height: 13, width: 11, window: 3 };
const PRODUCTS = {
  "few rows": [1, 8, 9, 16, 17, 33].flatMap((rows) => ["nn", "nt"].map((layout) => matmul(rows, 256, 200, layout))),
  "few rows by a large matrix": [16, 17, 32].map((rows) => matmul(rows, 768, 768, "nt")),
  "deep sums": ["nn", "nt", "tn", "tt"].map((layout) => matmul(45, 37, 900, layout)),
  convolutions: [
    { inputs: 64, outputs: 64 },
    { inputs: 16, outputs: 3 },
    { inputs: 1, outputs: 1, groups: 24 },
  ].flatMap((channels) => Object.values(convolutionPasses({ ...image, ...channels }))),
};

const target = { threads: 1, lanes: 4, sharedMemory: false, relaxedSimd: false };
const [x86, arm] = ([16, 32] as const).map(
  (vectorRegisters) => new CpuBackend(platform, { ...target, vectorRegisters }),
);
afterAll(() => {
  for (const backend of [x86, arm]) backend.dispose();
});

test.each(Object.keys(PRODUCTS))("WebAssembly gives the same bits with 16 registers and 32: %s", async (name) => {
  const job = new Job(x86, name);
  for (const { left, right, ...spec } of PRODUCTS[name]) {
    job.contract({ ...spec, left: { ...left, ...job.uniform() }, right: { ...right, ...job.uniform() } });
  }
  compareOutcomes(job, await runJob(job, arm), await runJob(job, x86), { signedZeros: true }, "16 registers");
});
