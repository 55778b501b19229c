import { AdamW, LambdaLR } from "@kindling/optim";
import { scope, type Tensor } from "@kindling/tensor";
import {
  type Callback,
  type OptimizerConfiguration,
  ProgressBar,
  Trainer,
  type TrainerOptions,
  TrainingModule,
} from "@kindling/trainer";
import type { Job, Recipe } from "../recipes/recipe.ts";
import { type Batch, trainingBatches, validationBatches } from "./batches.ts";
import type { Plan } from "./plan.ts";

/** On the validation set. */
export interface Scores {
  readonly loss: number;
  /** Of a classifier, how often its label is right. Of embeddings, how often a text's own partner is nearest in its batch. */
  readonly accuracy?: number;
}

type Timing = Pick<TrainerOptions, "valCheckInterval" | "checkValEveryNEpoch">;

const [WARM_UP, WEIGHT_DECAY, CLIPPING] = [0.1, 0.01, 1];
/** A classifier's last layer starts from nothing, and so may learn faster than what was pretrained. */
const HEAD_LR = 1e-3;

/** A recipe as the trainer takes it. */
class Tuning extends TrainingModule {
  readonly model: Recipe["model"];
  readonly #recipe: Recipe;
  readonly #lr: number;

  constructor(recipe: Recipe, lr: number) {
    super();
    this.model = recipe.model;
    this.#recipe = recipe;
    this.#lr = lr;
  }

  override trainingStep({ fields, share }: Batch): Tensor {
    // The trainer divides by the number of accumulated batches, as if they were all alike.
    return this.#recipe.run(fields).loss.mul(share.sum()).mul(this.trainer.settings.accumulateGradBatches);
  }

  override validationStep({ fields, share }: Batch): void {
    const { loss, accuracy } = this.#recipe.run(fields);
    this.log("valLoss", loss.mul(share.sum()), { reduceFx: "sum" });
    if (accuracy) this.log("valAccuracy", accuracy.mul(share.sum()), { reduceFx: "sum" });
  }

  /** AdamW, which decays no norm or bias, at a rate that rises and then falls to zero. */
  override configureOptimizers(): OptimizerConfiguration {
    const last = new Set(this.#recipe.task === "classify" ? this.model.head?.at(-1).parameters() : []);
    const trained = this.model.parameters().filter(({ requiresGrad }) => requiresGrad);
    const groups = [false, true].flatMap((isLast) =>
      [WEIGHT_DECAY, 0].map((weightDecay) => ({
        params: trained.filter((each) => last.has(each) === isLast && each.ndim > 1 === weightDecay > 0),
        lr: isLast ? Math.max(this.#lr, HEAD_LR) : this.#lr,
        weightDecay,
      })),
    );
    const optimizer = new AdamW(groups.filter(({ params }) => params.length > 0));
    const steps = this.trainer.estimatedSteppingBatches;
    const rising = Math.ceil(WARM_UP * steps);
    const lrLambda = (step: number): number =>
      Math.min((step + 1) / rising, (steps - step) / Math.max(1, steps - rising));
    return { optimizer, lrScheduler: { scheduler: new LambdaLR(optimizer, { lrLambda }), interval: "step" } };
  }
}

/** Validates and trains one recipe by one plan. */
export class Run {
  readonly #recipe: Recipe;
  readonly #job: Job;
  readonly #plan: Plan;
  readonly #accumulation: number;

  constructor(recipe: Recipe, job: Job, plan: Plan, accumulation: number) {
    this.#recipe = recipe;
    this.#job = job;
    this.#plan = plan;
    this.#accumulation = accumulation;
  }

  async validate(): Promise<Scores> {
    const module = new Tuning(this.#recipe, this.#plan.lr);
    const [values] = await this.#trainer([]).validate(module, this.#validation(), { signal: this.#job.signal });
    return scoresIn(values);
  }

  /** `callbacks` must save what is to be kept. `timing` may ask for validations other than those after each epoch. */
  async train(callbacks: Callback[], { ckptPath, ...timing }: { ckptPath?: string } & Timing = {}): Promise<void> {
    const [{ batchSize, lr }, { seed, signal }] = [this.#plan, this.#job];
    const batches = trainingBatches(this.#recipe.train, batchSize, batchSize / this.#accumulation, seed);
    const trainer = this.#trainer(callbacks, timing);
    const module = new Tuning(this.#recipe, lr).train();
    // An empty state frees the moments now, which are twice the model's size.
    const free = (): void => {
      for (const optimizer of trainer.optimizers)
        scope(() => optimizer.loadStateDict({ ...optimizer.stateDict(), state: {}, counters: [] }));
    };
    await trainer.fit(module, batches, this.#validation(), { ckptPath, signal }).then(free, (error: unknown) => {
      if (error === signal?.reason) free();
      throw error;
    });
  }

  #validation(): AsyncIterable<Batch> {
    return validationBatches(
      this.#recipe.validation,
      this.#plan.batchSize / this.#accumulation,
      this.#recipe.task === "embed",
    );
  }

  #trainer(callbacks: Callback[], timing: Timing = {}): Trainer {
    return new Trainer({
      ...timing,
      maxEpochs: this.#plan.epochs,
      accumulateGradBatches: this.#accumulation,
      gradientClipVal: CLIPPING,
      numSanityValSteps: 0,
      callbacks: this.#job.quiet ? callbacks : [new ProgressBar({ unit: "examples" }), ...callbacks],
      logger: false,
      enableCheckpointing: false,
      enableModelSummary: false,
      enableProgressBar: !this.#job.quiet,
    });
  }
}

/** Rounded, so that the order of a sum does not decide between equal epochs. */
export function scoresIn({ valLoss, valAccuracy }: Readonly<Record<string, number>>): Scores {
  const rounded = (value: number): number => Number(value.toPrecision(5));
  return { loss: rounded(valLoss), ...(valAccuracy !== undefined && { accuracy: rounded(valAccuracy) }) };
}

/** On a small set, epochs often tie, and the lowest loss is then that of one which has yet to learn. */
export function isNoWorse(now: Scores, old: Scores | null): boolean {
  return !old || (now.accuracy ?? -now.loss) >= (old.accuracy ?? -old.loss);
}
