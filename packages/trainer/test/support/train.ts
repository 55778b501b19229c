// A training script for tests that stop its process: train.ts ROOT BATCH. It prints a line after that many batches.
import { setTimeout } from "node:timers/promises";
import { createCpuBackend } from "@kindling/backend-cpu";
import { useBackend } from "@kindling/tensor";
import { ModelCheckpoint, type Trainer } from "../../src/index.ts";
import { NOISY_OPTIONS, noisy, quiet, repeated, Slope, weightsOf } from "./models.ts";

const [root, pauseAt] = process.argv.slice(2);
useBackend(await createCpuBackend({ threads: 1 }));
const [model, ...loaders] = noisy();
let batches = 0;
const announcer = {
  onTrainBatchEnd({ globalStep }: Trainer) {
    if (++batches !== Number(pauseAt)) return;
    console.log(`at step ${globalStep}`);
    // Blocks like a long step, so that only the trainer's own yields let a signal in.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, process.env.HOLD_MS ? Number(process.env.HOLD_MS) : 0);
  },
};
const saver = new ModelCheckpoint(process.env.EVERY_STEP ? { everyNTrainSteps: 1, saveLast: true } : {});
const trainer = quiet({
  ...NOISY_OPTIONS,
  maxEpochs: 25,
  logger: true,
  defaultRootDir: root,
  callbacks: [announcer, saver],
});
if (process.env.SLOW_FIT) {
  const slow = new Slope({ onTrainBatchEnd: () => setTimeout(1500) });
  void quiet({ defaultRootDir: process.env.SLOW_FIT }).fit(slow, repeated(99));
}
if (process.env.HANDLES) process.once("SIGTERM", () => {});
await trainer.fit(model, ...loaders, { ckptPath: process.env.FRESH ? undefined : "last" }).catch((error) => {
  if (!process.env.HANDLES) throw error;
  console.log(error.name);
});
console.log(JSON.stringify(await weightsOf(model)));
