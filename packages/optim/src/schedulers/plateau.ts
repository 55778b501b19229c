import { Tensor } from "@kindling/tensor";
import { check, checkOptions, is, show } from "@kindling/tensor/internal";
import type { ParamGroup } from "../core/groups.ts";
import type { Optimizer } from "../core/optimizer.ts";
import { belowOne } from "../core/options.ts";
import { LRScheduler, ofGroup, type PerGroup, perGroup, type SchedulerState } from "./scheduler.ts";

export interface ReduceLROnPlateauOptions {
  /** Whether the metric should fall, the default, or rise. */
  readonly mode?: "min" | "max";
  /** What the rate is multiplied by: 0.1 by default. */
  readonly factor?: number;
  /** How many steps without improvement are allowed: 10 by default. */
  readonly patience?: number;
  /** The least improvement that counts: by default 1e-4, relative to the best value. */
  readonly threshold?: number;
  readonly thresholdMode?: "rel" | "abs";
  /** How many steps to wait after a reduction before counting again. */
  readonly cooldown?: number;
  readonly minLr?: PerGroup<number>;
  /** A smaller reduction than this is not made. */
  readonly eps?: number;
}

const NAME = "ReduceLROnPlateau";

/** JSON has no infinities. */
const BEST = is.either(is.finite, is.oneOf("Infinity", "-Infinity"));

/** Lowers the rate when a metric has stopped improving. */
export class ReduceLROnPlateau extends LRScheduler {
  readonly #options: Required<ReduceLROnPlateauOptions>;
  #best: number;
  #badEpochs = 0;
  #cooldownLeft = 0;

  constructor(optimizer: Optimizer, options: ReduceLROnPlateauOptions = {}) {
    const settings = checkOptions(NAME, options, {
      mode: is.oneOf("min", "max").default("min"),
      factor: belowOne.default(0.1),
      patience: is.whole(0).default(10),
      threshold: is.nonNegative.default(1e-4),
      thresholdMode: is.oneOf("rel", "abs").default("rel"),
      cooldown: is.whole(0).default(0),
      minLr: perGroup(NAME, optimizer, is.nonNegative).default(0),
      eps: is.nonNegative.default(1e-8),
    });
    super(NAME, optimizer, settings);
    this.#options = settings;
    this.#best = settings.mode === "min" ? Infinity : -Infinity;
  }

  /** Takes the metric's latest value. NaN counts as no improvement. */
  override step(metric: number): void {
    if (typeof metric !== "number") {
      const found = (metric as unknown) instanceof Tensor ? "a tensor. Pass `await metric.item()`." : show(metric);
      throw new TypeError(`${NAME}.step: expected the number to monitor, not ${found}`);
    }
    super.step(metric);
  }

  /** @internal It settles none, so that a schedule which follows starts from the lowered rate. */
  override initialLrOf({ initialLr, lr }: ParamGroup): number {
    return initialLr ?? lr;
  }

  protected advance(metric: number): void {
    const { patience, cooldown, factor, minLr, eps } = this.#options;
    const floors = this.optimizer.paramGroups.map((_, index) => ofGroup(minLr, index));
    if (this.#improves(metric)) {
      this.#best = metric;
      this.#badEpochs = 0;
    } else this.#badEpochs++;
    if (this.#cooldownLeft > 0) {
      this.#cooldownLeft--;
      this.#badEpochs = 0;
    }
    if (this.#badEpochs <= patience) return;
    for (const [index, group] of this.optimizer.paramGroups.entries()) {
      const lower = Math.max(group.lr * factor, floors[index]);
      if (group.lr - lower > eps) group.lr = lower;
    }
    this.#cooldownLeft = cooldown;
    this.#badEpochs = 0;
  }

  override stateDict(): SchedulerState {
    const best = Number.isFinite(this.#best) ? this.#best : String(this.#best);
    return { ...super.stateDict(), best, badEpochs: this.#badEpochs, cooldownLeft: this.#cooldownLeft };
  }

  override loadStateDict(saved: SchedulerState): void {
    super.loadStateDict(saved);
    this.#best = Number(saved.best);
    this.#badEpochs = Number(saved.badEpochs);
    this.#cooldownLeft = Number(saved.cooldownLeft);
  }

  /** @internal */
  override checkState(saved: SchedulerState): void {
    super.checkState(saved);
    check(`${NAME}.loadStateDict`, "best", saved.best, BEST);
    for (const key of ["badEpochs", "cooldownLeft"]) check(`${NAME}.loadStateDict`, key, saved[key], is.whole(0));
  }

  #improves(metric: number): boolean {
    const { mode, threshold, thresholdMode } = this.#options;
    const margin = mode === "min" ? -threshold : threshold;
    const bar = thresholdMode === "rel" ? this.#best * (1 + margin) : this.#best + margin;
    return mode === "min" ? metric < bar : metric > bar;
  }
}
