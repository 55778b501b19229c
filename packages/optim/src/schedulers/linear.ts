import { checkOptions, is } from "@kindling/tensor/internal";
import type { Optimizer } from "../core/optimizer.ts";
import { positiveFraction } from "../core/options.ts";
import { FormulaScheduler } from "./scheduler.ts";

export interface LinearLROptions {
  /** 1/3 by default. */
  readonly startFactor?: number;
  /** 1 by default. */
  readonly endFactor?: number;
  /** 5 by default. */
  readonly totalIters?: number;
}

/** Scales the rate by a factor that moves in a straight line for `totalIters` steps: the usual warm-up. */
export class LinearLR extends FormulaScheduler {
  constructor(optimizer: Optimizer, options: LinearLROptions = {}) {
    const settings = checkOptions("LinearLR", options, {
      startFactor: positiveFraction.default(1 / 3),
      endFactor: is.fraction.default(1),
      totalIters: is.whole(1).default(5),
    });
    const { startFactor, endFactor, totalIters } = settings;
    super("LinearLR", optimizer, settings, (epoch, { lr }) => {
      if (epoch === 0) return lr * startFactor;
      if (epoch > totalIters) return lr;
      const factorAt = (at: number): number => startFactor * (totalIters - at) + endFactor * at;
      return (lr * factorAt(epoch)) / factorAt(epoch - 1);
    });
  }
}
