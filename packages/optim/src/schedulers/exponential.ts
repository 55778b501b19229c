import type { Optimizer } from "../core/optimizer.ts";
import { nonNegative, resolveOptions } from "../core/options.ts";
import { FormulaScheduler } from "./scheduler.ts";

/** Each step multiplies the learning rate by `gamma`. */
export interface ExponentialLROptions {
  readonly gamma: number;
}

/** Multiplies the rate by `gamma` at every step. */
export class ExponentialLR extends FormulaScheduler {
  constructor(optimizer: Optimizer, options: ExponentialLROptions) {
    const rules = { gamma: nonNegative };
    const { gamma } = resolveOptions("ExponentialLR", options, rules, {});
    super("ExponentialLR", optimizer, (epoch, { lr }) => (epoch > 0 ? lr * gamma : lr));
  }
}
