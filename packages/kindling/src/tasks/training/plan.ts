import { compile, memoryUsage, scope } from "@kindling/tensor";
import { formatBytes } from "../options.ts";
import type { Job, Recipe } from "../recipes/recipe.ts";
import { validationBatches } from "./batches.ts";

/** The settings of a run, with all defaults chosen. */
export interface Plan {
  readonly epochs: number;
  /** The examples of a step. */
  readonly batchSize: number;
  readonly lr: number;
}

/** How a step fits in memory. */
export interface Fit {
  /** How many batches a step is cut into. */
  readonly accumulation: number;
  readonly estimatedBytes: number;
}

export const GIB = 2 ** 30;
/** Larger batches are no faster. */
const USUAL_ACTIVATIONS = GIB;
/** The backward pass needs room of its own, beside what the forward pass keeps for it. */
const BACKWARD_ROOM = 1.3;
const USABLE = 0.9;
const [FEWEST_STEPS, FEWEST_EPOCHS, MOST_EPOCHS] = [150, 3, 10];
const [USUAL_WIDTH, LORA_FACTOR] = [768, 10];

/** Narrow models and adapters bear higher rates. A small set gets smaller batches and more epochs, for enough steps. */
export function planRun({ train, batchSize: usual, lr: usualLr }: Recipe, job: Job): Plan {
  const { hidden_size, dim, n_embd, d_model } = job.config;
  const width = Number(hidden_size ?? dim ?? n_embd ?? d_model ?? USUAL_WIDTH);
  const scaled = ((usualLr * USUAL_WIDTH) / width) * (job.lora ? LORA_FACTOR : 1);
  const lr = job.lr ?? Number(Math.min(scaled, job.lora ? 3e-3 : 1e-3).toPrecision(2));
  const batchSize = job.batchSize ?? (train.length < 8 * usual ? usual / 2 : usual);
  const enough = Math.ceil(FEWEST_STEPS / Math.ceil(train.length / batchSize));
  return { epochs: job.epochs ?? Math.min(MOST_EPOCHS, Math.max(FEWEST_EPOCHS, enough)), batchSize, lr };
}

/** Measures what the longest example keeps for the backward pass, and refuses a run that cannot fit. */
export async function fitInMemory(recipe: Recipe, batchSize: number, limit = Infinity): Promise<Fit> {
  const { model, train, task } = recipe;
  const longest = train.reduce((best, example) => (example.size > best.size ? example : best));
  let [weights, perExample] = [0, 0];
  for await (const { fields } of validationBatches([longest], 1, false)) {
    weights = memoryUsage().usedBytes;
    scope(() => {
      compile(() => recipe.run(fields).loss)();
      perExample = BACKWARD_ROOM * (memoryUsage().usedBytes - weights);
    });
  }
  const trained = model.parameters().reduce((count, each) => count + (each.requiresGrad ? each.numel() : 0), 0);
  // Each trained number has a gradient and AdamW's two moments.
  const fixed = weights + 3 * 4 * trained;
  // A text is told from the others of its batch, so embeddings need whole batches wherever they fit.
  const room = Math.min(USABLE * limit - fixed, task === "embed" && limit < Infinity ? Infinity : USUAL_ACTIVATIONS);
  const fewest = task === "embed" ? 2 : 1;
  if (batchSize < fewest) throw new RangeError("batchSize must be 2 or more, as embeddings are learnt by comparison");
  const sizes = Array.from({ length: batchSize }, (_, i) => batchSize - i).filter(
    (size) => batchSize % size === 0 && size >= fewest,
  );
  const size = sizes.find((each) => each * perExample <= room) ?? sizes[sizes.length - 1];
  const estimatedBytes = Math.round(fixed + size * perExample);
  if (estimatedBytes <= limit) return { accumulation: batchSize / size, estimatedBytes };
  const ways = [
    4 * trained > weights / 2 ? "the lora option" : "int4 for the weights option",
    "a lower maxLength",
    limit === 4 * GIB && "Node 24 or later",
  ];
  throw new RangeError(
    `training needs about ${formatBytes(estimatedBytes)} of memory, and there are ${formatBytes(limit)}. ` +
      `Use ${ways.filter(Boolean).join(", ")} or a smaller model.`,
  );
}
