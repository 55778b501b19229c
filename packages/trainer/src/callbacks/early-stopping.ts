import type { StateDict } from "@kindling/nn";
import { scope, type Tensor } from "@kindling/tensor";
import { Callback, type Rest } from "../hooks/callback.ts";
import { isBetter, Monitor, worstScore } from "../logging/monitor.ts";
import type { TrainingModule } from "../module.ts";
import { check, checkOptions, direction, finite, flag, nonNegative, text, wholeFrom } from "../options/checks.ts";
import type { Run } from "../run.ts";
import { mapTensors, tensorsIn } from "../tensors.ts";
import type { Trainer } from "../trainer.ts";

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
  bestScore: number;
  /** How many checks in a row have brought no improvement. */
  waitCount = 0;
  stoppedEpoch: number | null = null;
  readonly #options: EarlyStoppingOptions;
  readonly #mode: "min" | "max";
  readonly #monitor: Monitor;
  #check: Check | null = null;
  #bestWeights: StateDict | null = null;

  constructor(monitor: string, options: EarlyStoppingOptions = {}) {
    super();
    check(NAME, "the name to monitor", monitor, text);
    this.#options = checkOptions(NAME, options, {
      mode: direction,
      patience: wholeFrom(0),
      minDelta: nonNegative,
      strict: flag,
      checkFinite: flag,
      stoppingThreshold: finite,
      divergenceThreshold: finite,
      checkOnTrainEpochEnd: flag,
      restoreBestWeights: flag,
    });
    this.#mode = options.mode ?? "min";
    this.#monitor = new Monitor(NAME, monitor, options.strict ?? true);
    this.bestScore = worstScore(this.#mode);
    this.stateKey = `${NAME}${JSON.stringify([monitor, this.#mode])}`;
  }

  /** @internal */
  override beginFit(): void {
    const bestScore = worstScore(this.#mode);
    this.loadStateDict({ bestScore, waitCount: 0, stoppedEpoch: null, seen: 0, bestWeights: null });
  }

  /** A run that had stopped stays stopped when it is resumed, unless the options now allow it to go on. */
  override onTrainStart(trainer: Trainer): void {
    if (this.#check && this.#mustStop(this.#check)) trainer.shouldStop = true;
    else this.stoppedEpoch = null;
  }

  /** @internal */
  override async atRest(run: Run, rest: Rest): Promise<void> {
    const { checkOnTrainEpochEnd, minDelta, restoreBestWeights } = this.#options;
    const afterValidation = rest.after === "batch" && rest.validated && !checkOnTrainEpochEnd;
    if (!afterValidation && rest.after !== "epoch") return;
    const score = await this.#monitor.takeFresh(run, afterValidation ? "validation" : "anywhere");
    if (score === undefined) return;
    if (isBetter(this.#mode, score, this.bestScore, minDelta) && !this.#isRuined(score)) {
      this.bestScore = score;
      this.waitCount = 0;
      if (restoreBestWeights) scope(() => this.#keepAsBest(run.evaluatedWeights()));
    } else this.waitCount++;
    const check = { score, waitCount: this.waitCount };
    const stops = this.#mustStop(check);
    if (stops || this.stoppedEpoch === null) this.#check = check;
    if (!stops) return;
    run.shouldStop = true;
    this.stoppedEpoch = rest.epoch;
  }

  override onFitEnd(_trainer: Trainer, module: TrainingModule): void {
    if (this.#bestWeights && this.#options.restoreBestWeights) module.loadStateDict(this.#bestWeights);
  }

  override stateDict(): State {
    const { bestScore, waitCount, stoppedEpoch } = this;
    const { seen } = this.#monitor;
    return { bestScore, check: this.#check, waitCount, stoppedEpoch, seen, bestWeights: this.#bestWeights };
  }

  override loadStateDict({ bestScore, check = null, waitCount, stoppedEpoch, seen, bestWeights }: State): void {
    Object.assign(this, { bestScore, waitCount, stoppedEpoch });
    this.#check = check;
    this.#monitor.seen = seen;
    this.#keepAsBest(bestWeights);
  }

  #keepAsBest(weights: StateDict | null): void {
    const previous = this.#bestWeights;
    this.#bestWeights = mapTensors(weights, (weight): Tensor => weight.detach().keep());
    for (const weight of tensorsIn(previous)) weight.dispose();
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
