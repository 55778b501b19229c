import { checkOptions, is } from "@kindling/tensor/internal";
import type { Optimizer } from "../core/optimizer.ts";
import { positiveFraction } from "../core/options.ts";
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
    const rules = { factor: positiveFraction.default(1 / 3), totalIters: is.whole(1).default(5) };
    const settings = checkOptions("ConstantLR", options, rules);
    const { factor, totalIters } = settings;
    super("ConstantLR", optimizer, settings, (epoch, { lr }) => {
      if (epoch === 0) return lr * factor;
      return epoch === totalIters ? lr / factor : lr;
    });
  }
}
