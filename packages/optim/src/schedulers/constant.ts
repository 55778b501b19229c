import type { Optimizer } from "../core/optimizer.ts";
import { positiveCount, positiveFraction, resolveOptions } from "../core/options.ts";
import { FormulaScheduler } from "./scheduler.ts";

export interface ConstantLROptions {
  /** 1/3 by default. */
  readonly factor?: number;
  /** 5 by default. */
  readonly totalIters?: number;
}

/** Scales the rate by `factor` for the first `totalIters` steps. */
export class ConstantLR extends FormulaScheduler {
  constructor(optimizer: Optimizer, options: ConstantLROptions = {}) {
    const rules = { factor: positiveFraction, totalIters: positiveCount };
    const { factor, totalIters } = resolveOptions("ConstantLR", options, rules, { factor: 1 / 3, totalIters: 5 });
    super("ConstantLR", optimizer, (epoch, { lr }) => {
      if (epoch === 0) return lr * factor;
      return epoch === totalIters ? lr / factor : lr;
    });
  }
}
