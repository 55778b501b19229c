import { checkOptions, is } from "@kindling/tensor/internal";
import type { Optimizer } from "../core/optimizer.ts";
import { belowOne } from "../core/options.ts";
import { CycleScheduler, type MomentumOptions } from "./cycle.ts";
import { ofGroup, type PerGroup, perGroup } from "./scheduler.ts";

/** The momentum falls from 0.95 to 0.85 by default. */
export interface OneCycleLROptions extends MomentumOptions {
  readonly maxLr: PerGroup<number>;
  /** Give this, or `epochs` and `stepsPerEpoch`. */
  readonly totalSteps?: number;
  readonly epochs?: number;
  readonly stepsPerEpoch?: number;
  /** The share of the steps in which the rate rises: 0.3 by default. */
  readonly pctStart?: number;
  readonly annealStrategy?: "cos" | "linear";
  /** The first rate is `maxLr / divFactor` (25), and the last is that over `finalDivFactor` (10,000). */
  readonly divFactor?: number;
  readonly finalDivFactor?: number;
  /** Fall back to the first rate as fast as it rose, and only then to the last. */
  readonly threePhase?: boolean;
}

const NAME = "OneCycleLR";

/** Raises the rate to `maxLr`, then lowers it to almost nothing. Step it after every batch. */
export class OneCycleLR extends CycleScheduler {
  constructor(optimizer: Optimizer, options: OneCycleLROptions) {
    const settings = checkOptions(NAME, options, {
      maxLr: perGroup(NAME, optimizer, is.nonNegative),
      totalSteps: is.optional(is.whole(1)),
      epochs: is.optional(is.whole(1)),
      stepsPerEpoch: is.optional(is.whole(1)),
      pctStart: is.fraction.default(0.3),
      annealStrategy: is.oneOf("cos", "linear").default("cos"),
      cycleMomentum: is.boolean.default(true),
      baseMomentum: perGroup(NAME, optimizer, belowOne).default(0.85),
      maxMomentum: perGroup(NAME, optimizer, belowOne).default(0.95),
      divFactor: is.positive.default(25),
      finalDivFactor: is.positive.default(1e4),
      threePhase: is.boolean.default(false),
    });
    const { epochs = 0, stepsPerEpoch = 0, totalSteps = epochs * stepsPerEpoch, pctStart, threePhase } = settings;
    if (totalSteps === 0) throw new TypeError(`${NAME}: give totalSteps, or both epochs and stepsPerEpoch`);
    const rise = pctStart * totalSteps - 1;
    const turns = threePhase ? [0, rise, 2 * rise, totalSteps - 1] : [0, rise, totalSteps - 1];

    super(NAME, optimizer, settings, (epoch, index) => {
      if (epoch > totalSteps) throw new RangeError(`${NAME}: stepped ${epoch} times, but totalSteps is ${totalSteps}`);
      const peak = ofGroup(settings.maxLr, index);
      const first = peak / settings.divFactor;
      const last = first / settings.finalDivFactor;
      const [low, high] = [ofGroup(settings.baseMomentum, index), ofGroup(settings.maxMomentum, index)];
      const follow = (values: number[]): number => interpolate(turns, values, epoch, settings.annealStrategy);
      return {
        lr: follow(threePhase ? [first, peak, first, last] : [first, peak, last]),
        momentum: follow([high, low, high, high]),
      };
    });
  }
}

/** The curve that has `values` at the steps `turns`. */
function interpolate(turns: number[], values: number[], epoch: number, strategy: "cos" | "linear"): number {
  const end = turns.findIndex((turn, index) => index > 0 && (epoch <= turn || index === turns.length - 1));
  const length = turns[end] - turns[end - 1];
  const progress = length === 0 ? 1 : (epoch - turns[end - 1]) / length;
  const remaining = strategy === "cos" ? (1 + Math.cos(Math.PI * progress)) / 2 : 1 - progress;
  return values[end] + (values[end - 1] - values[end]) * remaining;
}
