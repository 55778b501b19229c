import type { StateDict } from "@kindling/nn";
import { scope } from "@kindling/tensor";
import { type BatchOutcome, Callback } from "../hooks/callback.ts";
import type { Stage } from "../hooks/hooks.ts";
import type { TrainingModule } from "../hooks/module.ts";
import type { Trainer } from "../trainer.ts";
import { isBetter, worstScore } from "./scores.ts";

export interface EarlyStoppingOptions {
  readonly mode?: "min" | "max";
  /** How many checks in a row may bring no improvement; 3 by default. */
  readonly patience?: number;
  /** An improvement must be larger than this. */
  readonly minDelta?: number;
  /** Whether it is an error if the value is never logged; true by default. */
  readonly strict?: boolean;
  /** Stops when the value is not finite; true by default. */
  readonly checkFinite?: boolean;
  /** Stops at once when the value is better than this. */
  readonly stoppingThreshold?: number;
  /** Stops at once when the value is worse than this. */
  readonly divergenceThreshold?: number;
  /** With true it checks only at the end of an epoch, and not after a validation inside one. */
  readonly checkOnTrainEpochEnd?: boolean;
  /** Gives the module the weights that had the best value, when `fit` ends. */
  readonly restoreBestWeights?: boolean;
}

/** The outcome of looking at one value. */
interface Check {
  readonly score: number;
  readonly waitCount: number;
}

interface State {
  readonly bestScore: number;
  /** The check that asked for a stop, which stands while `minEpochs` postpones it; or else the newest. */
  readonly check?: Check | null;
  readonly waitCount: number;
  readonly stoppedEpoch: number | null;
  readonly seen: number;
  readonly bestWeights: StateDict | null;
}

const NAME = "EarlyStopping";

/** Ends `fit` when a logged value has stopped improving. It checks each fresh value once. */
export class EarlyStopping extends Callback {
  override readonly stateKey: string;
  readonly monitor: string;
  bestScore: number;
  /** How many checks in a row have brought no improvement. */
  waitCount = 0;
  stoppedEpoch: number | null = null;
  readonly #options: EarlyStoppingOptions;
  readonly #mode: "min" | "max";
  /** The stamp of the last value that it checked. */
  #seen = 0;
  #check: Check | null = null;
  #bestWeights: StateDict | null = null;

  constructor(monitor: string, options?: EarlyStoppingOptions) {
    super();
    this.monitor = Callback.checkOptions(NAME, { monitor }, (is) => ({ monitor: is.text })).monitor;
    this.#options = Callback.checkOptions([NAME, this], options, (is) => ({
      mode: is.optional(is.oneOf("min", "max")),
      patience: is.optional(is.whole(0)),
      minDelta: is.optional(is.nonNegative),
      strict: is.optional(is.boolean),
      checkFinite: is.optional(is.boolean),
      stoppingThreshold: is.optional(is.finite),
      divergenceThreshold: is.optional(is.finite),
      checkOnTrainEpochEnd: is.optional(is.boolean),
      restoreBestWeights: is.optional(is.boolean),
    }));
    this.#mode = this.#options.mode ?? "min";
    this.bestScore = worstScore(this.#mode);
    this.stateKey = `${NAME}${JSON.stringify([monitor, this.#mode])}`;
  }

  override setup(_trainer: Trainer, _module: TrainingModule, stage: Stage): void {
    const bestScore = worstScore(this.#mode);
    if (stage === "fit")
      this.loadStateDict({ bestScore, waitCount: 0, stoppedEpoch: null, seen: 0, bestWeights: null });
  }

  /** A run that had stopped stays stopped when it is resumed, unless the options now allow it to go on. */
  override onTrainStart(trainer: Trainer): void {
    if (this.#check && this.#mustStop(this.#check)) trainer.shouldStop = true;
    else this.stoppedEpoch = null;
  }

  override onAfterTrainBatch(
    trainer: Trainer,
    _module: TrainingModule,
    { validated }: BatchOutcome,
  ): Promise<void> | void {
    if (validated && !this.#options.checkOnTrainEpochEnd) return this.#checkValue(trainer, trainer.currentEpoch, true);
  }

  override onAfterTrainEpoch(trainer: Trainer): Promise<void> {
    return this.#checkValue(trainer, trainer.currentEpoch - 1, false);
  }

  override onFitEnd(_trainer: Trainer, module: TrainingModule): void {
    if (this.#bestWeights && this.#options.restoreBestWeights) module.loadStateDict(this.#bestWeights);
  }

  override stateDict(): State {
    const { bestScore, waitCount, stoppedEpoch } = this;
    return { bestScore, check: this.#check, waitCount, stoppedEpoch, seen: this.#seen, bestWeights: this.#bestWeights };
  }

  override loadStateDict({ bestScore, check = null, waitCount, stoppedEpoch, seen, bestWeights }: State): void {
    Object.assign(this, { bestScore, waitCount, stoppedEpoch });
    this.#check = check;
    this.#seen = seen;
    this.#keepAsBest(bestWeights);
  }

  async #checkValue(trainer: Trainer, epoch: number, validationOnly: boolean): Promise<void> {
    const { minDelta, restoreBestWeights, strict } = this.#options;
    const reading = await trainer.monitor(this.monitor, { after: this.#seen, validationOnly, strict, owner: NAME });
    if (!reading) return;
    this.#seen = reading.stamp;
    const score = reading.value;
    if (isBetter(this.#mode, score, this.bestScore, minDelta) && !this.#isRuined(score)) {
      this.bestScore = score;
      this.waitCount = 0;
      if (restoreBestWeights) scope(() => this.#keepAsBest(trainer.evaluatedWeights()));
    } else this.waitCount++;
    const check = { score, waitCount: this.waitCount };
    const stops = this.#mustStop(check);
    if (stops || this.stoppedEpoch === null) this.#check = check;
    if (!stops) return;
    trainer.shouldStop = true;
    this.stoppedEpoch = epoch;
  }

  #keepAsBest(weights: StateDict | null): void {
    const previous = Object.values(this.#bestWeights ?? {});
    this.#bestWeights =
      weights && Object.fromEntries(Object.entries(weights).map(([name, each]) => [name, each.detach().keep()]));
    for (const weight of previous) weight.dispose();
  }

  #isRuined(score: number): boolean {
    return (this.#options.checkFinite ?? true) && !Number.isFinite(score);
  }

  #mustStop({ score, waitCount }: Check): boolean {
    const { stoppingThreshold, divergenceThreshold, patience = 3 } = this.#options;
    return (
      this.#isRuined(score) ||
      (stoppingThreshold !== undefined && isBetter(this.#mode, score, stoppingThreshold)) ||
      (divergenceThreshold !== undefined && isBetter(this.#mode, divergenceThreshold, score)) ||
      waitCount >= Math.max(1, patience)
    );
  }
}
