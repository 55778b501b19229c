import { checkOptions, is } from "@kindling/tensor/internal";
import type { Optimizer } from "../core/optimizer.ts";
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
    const rules = { totalIters: is.whole(1).default(5), power: is.nonNegative.default(1) };
    const settings = checkOptions("PolynomialLR", options, rules);
    const { totalIters, power } = settings;
    super("PolynomialLR", optimizer, settings, (epoch, { lr }) =>
      epoch === 0 || epoch > totalIters ? lr : lr * ((totalIters - epoch) / (totalIters - epoch + 1)) ** power,
    );
  }
}
