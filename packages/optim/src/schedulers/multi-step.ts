import type { Optimizer } from "../core/optimizer.ts";
import { count, listOf, nonNegative, resolveOptions } from "../core/options.ts";
import { FormulaScheduler } from "./scheduler.ts";

export interface MultiStepLROptions {
  readonly milestones: readonly number[];
  /** 0.1 by default. */
  readonly gamma?: number;
}

/** Multiplies the rate by `gamma` at each milestone. */
export class MultiStepLR extends FormulaScheduler {
  constructor(optimizer: Optimizer, options: MultiStepLROptions) {
    const rules = { milestones: listOf(count), gamma: nonNegative };
    const { milestones, gamma } = resolveOptions("MultiStepLR", options, rules, { gamma: 0.1 });
    super("MultiStepLR", optimizer, (epoch, { lr }) => lr * gamma ** milestones.filter((at) => at === epoch).length);
  }
}
