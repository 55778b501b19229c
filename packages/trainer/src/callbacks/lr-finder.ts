import type { Optimizer } from "@kindling/optim";
import { Callback } from "../hooks/callback.ts";
import type { Stage } from "../hooks/hooks.ts";
import type { TrainingModule } from "../hooks/module.ts";
import { NonFiniteError } from "../logging/loss-check.ts";
import type { Trainer } from "../trainer.ts";

export interface LearningRateFinderOptions {
  /** The sweep goes from `minLr` (1e-8) to `maxLr` (1) in `numTrainingSteps` (100) equal ratios. */
  readonly minLr?: number;
  readonly maxLr?: number;
  readonly numTrainingSteps?: number;
  /** The sweep ends when the loss is this many times its lowest; 4 by default. */
  readonly earlyStopThreshold?: number;
  /** The module's field that gets the suggestion, and that `configureOptimizers` reads; `"lr"` by default. */
  readonly attrName?: string;
}

interface State {
  readonly results: { readonly lr: number; readonly loss: number }[];
  readonly suggestion: number | null;
}

const NAME = "LearningRateFinder";
/** The share of the smoothed loss that each step keeps. */
const SMOOTHING = 0.98;
/** The first steps say more about their batches than about the rate. */
const NOISY_STEPS = 10;

/** Before training, tries ever larger learning rates, undoes that, and takes the one at which the loss fell fastest. */
export class LearningRateFinder extends Callback {
  override readonly stateKey: string = NAME;
  /** The smoothed loss at each rate that was tried. */
  results: State["results"] = [];
  /** Null if the sweep was too short to tell. */
  suggestion: number | null = null;
  readonly #options: Required<LearningRateFinderOptions>;

  constructor(options?: LearningRateFinderOptions) {
    super();
    this.#options = Callback.checkOptions([NAME, this], options, (is) => ({
      minLr: is.positive.default(1e-8),
      maxLr: is.positive.default(1),
      numTrainingSteps: is.whole(2).default(100),
      earlyStopThreshold: is.positive.default(4),
      attrName: is.text.default("lr"),
    }));
    if (this.#options.minLr >= this.#options.maxLr) throw new RangeError(`${NAME}: minLr must be below maxLr`);
  }

  override setup(_trainer: Trainer, _module: TrainingModule, stage: Stage): void {
    if (stage === "fit") this.loadStateDict({ results: [], suggestion: null });
  }

  override async onBeforeConfigureOptimizers(trainer: Trainer, module: TrainingModule): Promise<void> {
    const { attrName } = this.#options;
    if (typeof Reflect.get(module, attrName) !== "number") {
      throw new TypeError(`${NAME}: give the module a number field "${attrName}" that configureOptimizers uses`);
    }
    if (!trainer.ckptPath && !trainer.settings.fastDevRun) {
      await this.#sweep(trainer);
      this.suggestion = await trainer.broadcast(steepestFall(this.results));
      if (this.suggestion !== null) trainer.print(`${NAME} chose ${this.suggestion.toPrecision(3)}\n`);
      else if (trainer.isGlobalZero)
        console.warn(`kindling: ${NAME} saw no fall in the loss, and leaves the learning rate as it is`);
    }
    if (this.suggestion !== null) Reflect.set(module, attrName, this.suggestion);
  }

  override stateDict(): State {
    return { results: this.results, suggestion: this.suggestion };
  }

  override loadStateDict({ results, suggestion }: State): void {
    Object.assign(this, { results, suggestion });
  }

  async #sweep(outer: Trainer): Promise<void> {
    const { minLr, maxLr, numTrainingSteps, earlyStopThreshold } = this.#options;
    const rateAt = (step: number): number => minLr * (maxLr / minLr) ** (step / (numTrainingSteps - 1));
    let [average, lowest] = [0, Infinity];
    const sweeper: Callback = {
      onFitStart: ({ optimizers }: Trainer): void => {
        if (optimizers.length !== 1) throw new Error(`${NAME} needs one optimizer, not ${optimizers.length}`);
      },
      onBeforeOptimizerStep: ({ globalStep }: Trainer, _: unknown, { paramGroups }: Optimizer): void => {
        for (const group of paramGroups) group.lr = rateAt(globalStep);
      },
      onTrainBatchEnd: async (trainer: Trainer): Promise<void> => {
        const step = this.results.length;
        if (trainer.globalStep === step) return;
        await trainer.flushLogs();
        average = SMOOTHING * average + (1 - SMOOTHING) * (trainer.lastLoss ?? 0);
        const loss = average / (1 - SMOOTHING ** (step + 1));
        this.results.push({ lr: rateAt(step), loss });
        lowest = Math.min(lowest, loss);
        trainer.shouldStop = step > NOISY_STEPS && loss - lowest > (earlyStopThreshold - 1) * Math.abs(lowest);
      },
    };
    try {
      await outer.dryRun(numTrainingSteps, [sweeper]);
    } catch (error) {
      if (!(error instanceof NonFiniteError) || this.results.length === 0) throw error;
    }
  }
}

/** The rate at which the loss fell fastest, if it fell. */
function steepestFall(results: State["results"]): number | null {
  let [rate, steepest]: [number | null, number] = [null, 0];
  for (let step = NOISY_STEPS; step < results.length - 1; step++) {
    const slope = results[step + 1].loss - results[step - 1].loss;
    if (slope < steepest) [rate, steepest] = [results[step].lr, slope];
  }
  return rate;
}
