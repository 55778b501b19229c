import type { Optimizer } from "../core/optimizer.ts";
import { fraction, positiveCount, positiveFraction, resolveOptions } from "../core/options.ts";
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
    const rules = { startFactor: positiveFraction, endFactor: fraction, totalIters: positiveCount };
    const { startFactor, endFactor, totalIters } = resolveOptions("LinearLR", options, rules, {
      startFactor: 1 / 3,
      endFactor: 1,
      totalIters: 5,
    });
    super("LinearLR", optimizer, (epoch, { lr }) => {
      if (epoch === 0) return lr * startFactor;
      if (epoch > totalIters) return lr;
      const factorAt = (at: number): number => startFactor * (totalIters - at) + endFactor * at;
      return (lr * factorAt(epoch)) / factorAt(epoch - 1);
    });
  }
}
