import type { Optimizer } from "@kindling/optim";
import { getRandomState, scope, setRandomState } from "@kindling/tensor";
import { host } from "#host";
import { Callback } from "../hooks/callback.ts";
import { NonFiniteError } from "../logging/logbook.ts";
import { metricsIn } from "../logging/metric-values.ts";
import { modulesInEvalMode, setModes } from "../loops/evaluate.ts";
import type { Feed } from "../loops/feed.ts";
import { checkOptions, positive, text, wholeFrom } from "../options/checks.ts";
import type { Run } from "../run.ts";
import { release, snapshot } from "../tensors.ts";
import { Trainer } from "../trainer.ts";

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

  constructor(options: LearningRateFinderOptions = {}) {
    super();
    const given = checkOptions(NAME, options, {
      minLr: positive,
      maxLr: positive,
      numTrainingSteps: wholeFrom(2),
      earlyStopThreshold: positive,
      attrName: text,
    });
    this.#options = { minLr: 1e-8, maxLr: 1, numTrainingSteps: 100, earlyStopThreshold: 4, attrName: "lr", ...given };
    if (this.#options.minLr >= this.#options.maxLr) throw new RangeError(`${NAME}: minLr must be below maxLr`);
  }

  /** @internal */
  override beginFit({ module }: Run): void {
    const { attrName } = this.#options;
    if (typeof Reflect.get(module, attrName) !== "number") {
      throw new TypeError(`${NAME}: give the module a number field "${attrName}" that configureOptimizers uses`);
    }
    this.loadStateDict({ results: [], suggestion: null });
  }

  /** @internal */
  override async beforeOptimizers(run: Run): Promise<void> {
    if (!run.loadedFrom && !run.settings.fastDevRun) {
      await withoutTrace(run, () => this.#sweep(run));
      const steepest = await run.strategy.agreeOn(steepestFall(this.results));
      this.suggestion = Number.isNaN(steepest) ? null : steepest;
      if (this.suggestion === null)
        run.logs.warnOnce(`${NAME} saw no fall in the loss, and leaves the learning rate as it is`);
      else if (run.isWriter) host.write(`${NAME} chose ${this.suggestion.toPrecision(3)}\n`);
    }
    if (this.suggestion !== null) Reflect.set(run.module, this.#options.attrName, this.suggestion);
  }

  override stateDict(): State {
    return { results: this.results, suggestion: this.suggestion };
  }

  override loadStateDict({ results, suggestion }: State): void {
    Object.assign(this, { results, suggestion });
  }

  async #sweep(run: Run): Promise<void> {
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
        average = SMOOTHING * average + (1 - SMOOTHING) * (trainer.run.logs.loss ?? 0);
        const loss = average / (1 - SMOOTHING ** (step + 1));
        this.results.push({ lr: rateAt(step), loss });
        lowest = Math.min(lowest, loss);
        trainer.shouldStop = step > NOISY_STEPS && loss - lowest > (earlyStopThreshold - 1) * Math.abs(lowest);
      },
    };
    const { accumulateGradBatches, gradientClipVal, gradientClipAlgorithm, precision, compile, communicator } =
      run.settings;
    const trainer = new Trainer({
      ...{ accumulateGradBatches, gradientClipVal, gradientClipAlgorithm, precision, compile, communicator },
      maxSteps: numTrainingSteps,
      logger: false,
      enableCheckpointing: false,
      callbacks: [sweeper],
      isTrial: true,
    });
    try {
      await trainer.fit(run.module as never, (run.trainFeed as Feed).loader as never, { signal: run.signal });
    } catch (error) {
      if (!(error instanceof NonFiniteError) || this.results.length === 0) throw error;
    }
  }
}

/** Runs `work`, then puts back the weights, what is frozen, the metrics, the loader's state and the random state. */
async function withoutTrace(run: Run, work: () => Promise<void>): Promise<void> {
  const owners = [run.module, ...metricsIn(run.module).values(), run.trainFeed as Feed];
  const states = scope(() => snapshot(owners.map((owner) => owner.stateDict())));
  const random = getRandomState();
  const trainable = new Map(run.module.parameters().map((parameter) => [parameter, parameter.requiresGrad]));
  const inEvalMode = modulesInEvalMode(run.module);
  try {
    await work();
  } finally {
    run.module.attach(run);
    for (const [index, owner] of owners.entries()) await owner.loadStateDict(states[index] as never);
    release(states, "the sweep ended");
    setRandomState(random);
    run.module.zeroGrad();
    for (const [parameter, requiresGrad] of trainable) parameter.requiresGrad = requiresGrad;
    setModes(run.module, inEvalMode);
  }
}

/** The rate at which the loss fell fastest, or NaN. */
function steepestFall(results: State["results"]): number {
  let [rate, steepest] = [Number.NaN, 0];
  for (let step = NOISY_STEPS; step < results.length - 1; step++) {
    const slope = results[step + 1].loss - results[step - 1].loss;
    if (slope < steepest) [rate, steepest] = [results[step].lr, slope];
  }
  return rate;
}
