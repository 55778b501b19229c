import { createHash } from "node:crypto";
import { totalmem } from "node:os";
import { AutoConfig, lora } from "@kindling/models";
import { defaultDevice, manualSeed } from "@kindling/tensor";
import { checkOptions } from "@kindling/tensor/internal";
import { formatOf } from "./data/files.ts";
import { type Context, FINETUNE_OPTIONS, type FinetuneOptions, formatBytes, start } from "./options.ts";
import { chooseRecipe } from "./recipes/choose.ts";
import type { Job, Recipe } from "./recipes/recipe.ts";
import { type Best, Keeper } from "./training/keeper.ts";
import { type Fit, fitInMemory, GIB, planRun } from "./training/plan.ts";
import { RunFolder } from "./training/run-folder.ts";
import { Run, type Scores } from "./training/train.ts";

/** What a run did. It is also saved with the model, as `finetune.json`. */
export interface FinetuneReport {
  readonly task: "classify" | "embed" | "generate";
  /** The model that it started from. */
  readonly model: string;
  /** What `before` and `after` are. */
  readonly metric: "accuracy" | "loss";
  /** On the validation set, before training and with the weights that were kept. */
  readonly before: number;
  readonly after: number;
  /** Counted from 1. */
  readonly bestEpoch: number;
  readonly examples: { readonly train: number; readonly validation: number };
  /** How many texts were cut to `maxLength`. */
  readonly truncated: number;
  /** What it left out or changed in the data. */
  readonly notes: readonly string[];
  readonly epochs: number;
  readonly batchSize: number;
  readonly lr: number;
  readonly lora: boolean;
  readonly seed: number;
  /** The memory that it expected to need. */
  readonly estimatedBytes: number;
  readonly maxLength?: number;
  /** The columns that the texts came from. */
  readonly text?: readonly string[];
  /** A classifier's labels, in the order of its outputs. */
  readonly labels?: readonly string[];
}

const SHOWN_LABELS = 30;
const ADAPTER = { r: 8, alpha: 16, targetModules: "all-linear" } as const;

/**
 * Fine-tunes a published model on a file or a folder of images, and saves the best epoch's weights in `out`. After a
 * kill or an abort, the same call goes on from the last checkpoint. It calls `manualSeed`.
 */
export async function finetune(options: FinetuneOptions): Promise<FinetuneReport> {
  const given = checkOptions("finetune", options, FINETUNE_OPTIONS);
  if (!given.lora && (given.weights ?? "float32") !== "float32") {
    throw new TypeError(`weights in ${given.weights} stay frozen, so give the lora option too`);
  }
  const folder = new RunFolder(given.out);
  await folder.assertFree();
  await formatOf(given.data);
  const { hub, say } = await start(given);
  const notes: string[] = [];
  const note = (text: string): void => say(notes[notes.push(text) - 1]);
  const job: Job = {
    ...given,
    weights: given.weights ?? "float32",
    hub,
    note,
    config: await AutoConfig.fromPretrained(given.model, hub),
  };
  manualSeed(job.seed);
  const recipe = await chooseRecipe(job);
  try {
    const hasAdapter = recipe.model.namedParameters().some(([name]) => name.includes(".lora_A."));
    if (job.lora && !hasAdapter) lora.apply(recipe.model, ADAPTER);
    if (!job.lora && hasAdapter) lora.merge(recipe.model).requiresGrad();
    return await trainInto(folder, recipe, job, notes, say);
  } finally {
    recipe.model.dispose();
  }
}

async function trainInto(
  folder: RunFolder,
  recipe: Recipe,
  job: Job,
  notes: string[],
  say: Context["say"],
): Promise<FinetuneReport> {
  const { task, train, validation, cut, reading } = recipe;
  const plan = planRun(recipe, job);
  const settings = { task, model: job.model, ...plan, lora: job.lora === true, seed: job.seed, ...reading };
  const identity = {
    ...settings,
    revision: job.revision,
    weights: job.weights,
    data: fingerprint(recipe),
  };
  say(`Task ${task}: ${train.length} examples to train on, and ${validation.length} to validate.`);
  if (reading.labels) say(`${reading.labels.length} labels: ${reading.labels.slice(0, SHOWN_LABELS).join(", ")}`);
  if (reading.maxLength) say(`${cut} texts were cut to ${reading.maxLength} tokens.`);
  const fresh = await fitInMemory(recipe, plan.batchSize, memoryLimit());

  const lock = await folder.lock();
  try {
    // A resumed run keeps its batches, whatever memory there is now.
    const earlier = await folder.earlier<Fit & { before: Scores }>(identity);
    if (folder.isFinishing) return await folder.finish();
    const { accumulation, estimatedBytes } = earlier ?? fresh;
    const size = accumulation > 1 ? `${accumulation} × ${plan.batchSize / accumulation}` : plan.batchSize;
    say(
      `${plan.epochs} epochs in batches of ${size} at a rate of ${plan.lr}, on ${defaultDevice()}, in about ${formatBytes(estimatedBytes)}.`,
    );
    const run = new Run(recipe, job, plan, accumulation);
    const before = earlier?.before ?? (await run.validate());
    if (earlier) say(`Resuming the run in ${job.out}.`);
    else await folder.begin(identity, { ...fresh, before });

    const keeper = new Keeper(recipe, folder);
    await run.train([keeper], { ckptPath: folder.isResumable ? folder.checkpoint : undefined });
    const best = keeper.best as Best;
    const metric = before.accuracy === undefined ? "loss" : "accuracy";
    const scores = {
      metric,
      before: Number(before[metric]),
      after: Number(best[metric]),
      bestEpoch: best.epoch,
    } as const;
    const examples = { train: train.length, validation: validation.length };
    const report: FinetuneReport = { ...settings, ...scores, examples, truncated: cut, notes, estimatedBytes };
    await folder.choose(best.epoch, report);
    return await folder.finish();
  } finally {
    await lock.release();
  }
}

function fingerprint({ train, validation }: Recipe): string {
  const hash = createHash("sha256");
  for (const { key, label } of [...train, ...validation]) hash.update(`${key}\0${label}\0`);
  return hash.digest("hex");
}

/** WebGPU does not tell how much a GPU has. */
function memoryLimit(): number {
  if (defaultDevice() !== "cpu") return Infinity;
  const heap = Number.parseInt(process.versions.node, 10) >= 24 ? 16 * GIB : 4 * GIB;
  return Math.min(heap, totalmem(), process.constrainedMemory() || Infinity);
}
