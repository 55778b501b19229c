import type { Optimizer } from "../core/optimizer.ts";
import { nonNegative, positiveCount, resolveOptions } from "../core/options.ts";
import { FormulaScheduler } from "./scheduler.ts";

export interface StepLROptions {
  readonly stepSize: number;
  /** 0.1 by default. */
  readonly gamma?: number;
}

/** Multiplies the rate by `gamma` every `stepSize` steps. */
export class StepLR extends FormulaScheduler {
  constructor(optimizer: Optimizer, options: StepLROptions) {
    const rules = { stepSize: positiveCount, gamma: nonNegative };
    const { stepSize, gamma } = resolveOptions("StepLR", options, rules, { gamma: 0.1 });
    super("StepLR", optimizer, (epoch, { lr }) => (epoch > 0 && epoch % stepSize === 0 ? lr * gamma : lr));
  }
}
