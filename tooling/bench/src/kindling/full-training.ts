// Three steps on all of a decoder's weights, which either save a checkpoint after the first or go on from it.
import { createHash } from "node:crypto";
import { arange, manualSeed, optim, type Tensor, Trainer, TrainingModule } from "kindling";
import type { Setup } from "../library.ts";
import { start } from "./library.ts";
import { Llama, type LlamaSizes } from "./models/llama.ts";

/** What this process gets as JSON in its first argument. */
export interface Run {
  readonly setup: Setup;
  readonly sizes: LlamaSizes;
  readonly path: string;
  readonly resumes: boolean;
}

/** What it prints. */
export interface Outcome {
  parameters: number;
  losses: number[];
  /** Of all the weights at the end. */
  digest: string;
  stepMs: number;
  /** Of saving, or of resuming. */
  fileMs: number;
  peakGiB: number;
}

const [STEPS, TOKENS] = [3, 64];
const { setup, sizes, path, resumes }: Run = JSON.parse(process.argv[2]);
const losses: number[] = [];
let [since, stepMs, fileMs] = [0, 0, 0];

class Learner extends TrainingModule {
  readonly net = new Llama({ ...sizes, weights: "float32" }).requiresGrad(true);

  override trainingStep(tokens: Tensor): Tensor {
    return this.net.loss(tokens);
  }

  override configureOptimizers(): optim.AdamW {
    return new optim.AdamW(this.parameters(), { lr: 1e-4 });
  }

  override onTrainStart(): void {
    if (resumes) fileMs = performance.now() - since;
  }

  override onTrainBatchStart(): void {
    since = performance.now();
  }

  override async onTrainBatchEnd(loss: unknown): Promise<void> {
    losses.push(await (loss as Tensor).item());
    stepMs = performance.now() - since;
  }
}

async function saveFirstStep(trainer: Trainer): Promise<void> {
  if (resumes || trainer.globalStep !== 1) return;
  since = performance.now();
  await trainer.saveCheckpoint(path);
  fileMs = performance.now() - since;
}

await start(setup);
// Other weights at first, so that all of them must come from the file.
manualSeed(resumes ? 2 : 1);
const learner = new Learner();
const trainer = new Trainer({
  maxEpochs: 1,
  logger: false,
  enableCheckpointing: false,
  enableProgressBar: false,
  enableModelSummary: false,
  callbacks: [{ onAfterTrainBatch: saveFirstStep }],
});
const batches = Array(STEPS).fill(arange(TOKENS + 1).unsqueeze(0));
since = performance.now();
await trainer.fit(learner, batches, { ckptPath: resumes ? path : undefined });

const hash = createHash("sha256");
for (const weight of learner.parameters()) hash.update(await weight.data());
const outcome: Outcome = {
  parameters: learner.parameters().reduce((sum, weight) => sum + (weight.requiresGrad ? weight.numel() : 0), 0),
  losses,
  digest: hash.digest("hex"),
  stepMs,
  fileMs,
  peakGiB: process.resourceUsage().maxRSS / 2 ** 20,
};
console.log(JSON.stringify(outcome));
