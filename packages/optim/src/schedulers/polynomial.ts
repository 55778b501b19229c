import type { Optimizer } from "../core/optimizer.ts";
import { nonNegative, positiveCount, resolveOptions } from "../core/options.ts";
import { FormulaScheduler } from "./scheduler.ts";

export interface PolynomialLROptions {
  /** 5 by default. */
  readonly totalIters?: number;
  /** 1 by default. */
  readonly power?: number;
}

/** Takes the rate to zero in `totalIters` steps, as `(1 - step / totalIters) ** power`. */
export class PolynomialLR extends FormulaScheduler {
  constructor(optimizer: Optimizer, options: PolynomialLROptions = {}) {
    const rules = { totalIters: positiveCount, power: nonNegative };
    const { totalIters, power } = resolveOptions("PolynomialLR", options, rules, { totalIters: 5, power: 1 });
    super("PolynomialLR", optimizer, (epoch, { lr }) =>
      epoch === 0 || epoch > totalIters ? lr : lr * ((totalIters - epoch) / (totalIters - epoch + 1)) ** power,
    );
  }
}
