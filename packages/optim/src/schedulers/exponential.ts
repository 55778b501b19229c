import { checkOptions, is } from "@kindling/tensor/internal";
import type { Optimizer } from "../core/optimizer.ts";
import { FormulaScheduler } from "./scheduler.ts";

/** Each step multiplies the learning rate by `gamma`. */
export interface ExponentialLROptions {
  readonly gamma: number;
}

/** Multiplies the rate by `gamma` at every step. */
export class ExponentialLR extends FormulaScheduler {
  constructor(optimizer: Optimizer, options: ExponentialLROptions) {
    const settings = checkOptions("ExponentialLR", options, { gamma: is.nonNegative });
    const { gamma } = settings;
    super("ExponentialLR", optimizer, settings, (epoch, { lr }) => (epoch > 0 ? lr * gamma : lr));
  }
}
