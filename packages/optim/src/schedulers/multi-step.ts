import { checkOptions, is } from "@kindling/tensor/internal";
import type { Optimizer } from "../core/optimizer.ts";
import { FormulaScheduler } from "./scheduler.ts";

export interface MultiStepLROptions {
  readonly milestones: readonly number[];
  /** 0.1 by default. */
  readonly gamma?: number;
}

/** Multiplies the rate by `gamma` at each milestone. */
export class MultiStepLR extends FormulaScheduler {
  constructor(optimizer: Optimizer, options: MultiStepLROptions) {
    const rules = { milestones: is.listOf(is.whole(0)), gamma: is.nonNegative.default(0.1) };
    const settings = checkOptions("MultiStepLR", options, rules);
    const { milestones, gamma } = settings;
    super(
      "MultiStepLR",
      optimizer,
      settings,
      (epoch, { lr }) => lr * gamma ** milestones.filter((at) => at === epoch).length,
    );
  }
}
