import type { StateDict } from "@kindling/nn";
import { buffer, compile, noGrad, scope, type Tensor, where } from "@kindling/tensor";
import { Callback } from "../hooks/callback.ts";
import type { Stage } from "../hooks/hooks.ts";
import type { TrainingModule } from "../hooks/module.ts";
import type { Trainer } from "../trainer.ts";

export interface WeightAveragingOptions {
  /** The share of the average that each update keeps; 0.999 by default. With null, all updates weigh the same. */
  readonly decay?: number | null;
  readonly updateEveryNSteps?: number;
  /** The average starts as the weights after this step, or after the first. */
  readonly startStep?: number;
}

interface State {
  readonly average: StateDict | null;
  /** The weights that training goes on from. */
  readonly live: StateDict | null;
  readonly updatedAt: number;
  /** The step of the first update. */
  readonly since?: number;
}

/**
 * Keeps a moving average of the parameters and buffers. Validation uses it, checkpoints hold it as
 * their `stateDict`, and the module ends `fit` with it.
 */
export class WeightAveraging extends Callback {
  override readonly stateKey: string = "WeightAveraging";
  readonly #options: Required<WeightAveragingOptions>;
  #module: TrainingModule | null = null;
  #average: StateDict | null = null;
  /** The trained weights, while the module has the average. */
  #setAside: StateDict | null = null;
  /** What training ended with, for a checkpoint that is saved after `fit`. */
  #lastLive: StateDict | null = null;
  #updatedAt = 0;
  #since = 0;
  /** The step at which this run began the average. */
  #startedAt = 0;

  constructor(options?: WeightAveragingOptions) {
    super();
    this.#options = Callback.checkOptions(["WeightAveraging", this], options, (is) => ({
      decay: is.nullable(is.fraction).default(0.999),
      updateEveryNSteps: is.whole(1).default(1),
      startStep: is.whole(0).default(0),
    }));
  }

  override setup(_trainer: Trainer, module: TrainingModule, stage: Stage): void {
    if (stage !== "fit") return;
    this.#module = module;
    this.loadStateDict({ average: null, live: null, updatedAt: 0 });
  }

  override onFitStart(): void {
    this.#putBack();
  }

  override onTrainBatchEnd(trainer: Trainer, module: TrainingModule): void {
    this.#takeInStep(trainer, module);
  }

  /** For a run that resumes from a checkpoint which an earlier callback saved in `onTrainBatchEnd`. */
  override onAfterTrainBatch(trainer: Trainer, module: TrainingModule): void {
    this.#takeInStep(trainer, module);
  }

  override onTrainEpochEnd(trainer: Trainer, module: TrainingModule): void {
    this.#takeInStep(trainer, module);
  }

  /** Not only after a batch: a loader without a length takes its last step later. */
  #takeInStep({ globalStep }: Trainer, module: TrainingModule): void {
    const { decay, updateEveryNSteps, startStep } = this.#options;
    if (globalStep === this.#updatedAt || globalStep < startStep || globalStep % updateEveryNSteps !== 0) return;
    this.#updatedAt = globalStep;
    if (!this.#average) this.#startedAt = this.#since = globalStep;
    const earlier = (globalStep - this.#since) / updateEveryNSteps;
    this.#update(module, decay ?? earlier / (earlier + 1));
  }

  override onValidationStart(trainer: Trainer, module: TrainingModule): void {
    if (trainer.stage !== "fit") return;
    this.#takeInStep(trainer, module);
    if (!this.#average) return;
    this.#setAside = scope(() => held(module.stateDict()));
    module.loadStateDict(this.#average);
  }

  override onValidationEnd(): void {
    this.#putBack();
  }

  /** A GPU may have undone steps that it has taken in. */
  override onException({ globalStep, stage }: Trainer): void {
    this.#putBack();
    if (stage !== "fit") return;
    if (globalStep < this.#startedAt) this.loadStateDict({ average: null, live: null, updatedAt: 0 });
    this.#updatedAt = Math.min(this.#updatedAt, globalStep);
  }

  override onTrainEnd(_trainer: Trainer, module: TrainingModule): void {
    if (!this.#average) return;
    this.#lastLive = scope(() => held(module.stateDict()));
    module.loadStateDict(this.#average);
  }

  override evaluatedWeights(): StateDict | null {
    return this.#lastLive ? null : this.#average;
  }

  override stateDict(): State {
    const live = this.#average && (this.#lastLive ?? this.#setAside ?? this.#module?.stateDict() ?? null);
    return { average: this.#average, live, updatedAt: this.#updatedAt, since: this.#since };
  }

  override loadStateDict({ average, live, updatedAt, since = updatedAt }: State): void {
    const previous = [this.#average, this.#setAside, this.#lastLive];
    [this.#average, this.#setAside, this.#lastLive] = [held(average), held(live), null];
    [this.#updatedAt, this.#since, this.#startedAt] = [updatedAt, since, 0];
    previous.forEach(free);
  }

  readonly #update = compile((module: TrainingModule, decay: number): void =>
    noGrad(() => {
      const weights = module.stateDict();
      if (!this.#average) this.#average = held(weights);
      else {
        for (const [name, average] of Object.entries(this.#average)) {
          const weight = weights[name];
          // A frozen weight is its own average, and needs no second copy.
          if (average.isSetTo(weight)) continue;
          const isBlended = weight.dtype.includes("float") && !weight.quantization;
          average.assign(isBlended ? blended(average, weight.to("float32"), decay) : weight);
        }
      }
    }),
  );

  #putBack(): void {
    if (this.#setAside) this.#module?.loadStateDict(this.#setAside);
    free(this.#setAside);
    this.#setAside = null;
  }
}

/** What has not moved, such as a frozen weight or a mask of infinities, must not drift by rounding. */
function blended(average: Tensor, weight: Tensor, decay: number): Tensor {
  return where(average.eq(weight), weight, average.mul(decay).add(weight.mul(1 - decay)));
}

/** Handles of its own, which share storage until they are assigned to. In 2 bytes, an average would never move. */
function held(weights: StateDict | null): StateDict | null {
  const own = (weight: Tensor): Tensor => {
    const handle = buffer(weight);
    if (!weight.dtype.endsWith("float16")) return handle;
    const wide = handle.to("float32").keep();
    handle.dispose();
    return wide;
  };
  return weights && Object.fromEntries(Object.entries(weights).map(([name, weight]) => [name, own(weight)]));
}

function free(weights: StateDict | null): void {
  for (const weight of Object.values(weights ?? {})) weight.dispose();
}
