import { checkOptions, is } from "@kindling/tensor/internal";
import type { Optimizer } from "../core/optimizer.ts";
import { FormulaScheduler } from "./scheduler.ts";

export interface StepLROptions {
  readonly stepSize: number;
  /** 0.1 by default. */
  readonly gamma?: number;
}

/** Multiplies the rate by `gamma` every `stepSize` steps. */
export class StepLR extends FormulaScheduler {
  constructor(optimizer: Optimizer, options: StepLROptions) {
    const rules = { stepSize: is.whole(1), gamma: is.nonNegative.default(0.1) };
    const settings = checkOptions("StepLR", options, rules);
    const { stepSize, gamma } = settings;
    super("StepLR", optimizer, settings, (epoch, { lr }) => (epoch > 0 && epoch % stepSize === 0 ? lr * gamma : lr));
  }
}
