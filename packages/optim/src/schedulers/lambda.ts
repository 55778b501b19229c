import type { Optimizer } from "../core/optimizer.ts";
import { resolveOptions, typeRule } from "../core/options.ts";
import { FormulaScheduler, ofGroup, type PerGroup, perGroup } from "./scheduler.ts";

/** `lrLambda` gives the factor on the initial learning rate at each epoch. */
export interface LambdaLROptions {
  readonly lrLambda: PerGroup<(epoch: number) => number>;
}

/** Scales the starting rate by a function of the step. The function is not part of the state dict. */
export class LambdaLR extends FormulaScheduler {
  constructor(optimizer: Optimizer, options: LambdaLROptions) {
    const rules = { lrLambda: perGroup("LambdaLR", optimizer, typeRule("function")) };
    const { lrLambda } = resolveOptions("LambdaLR", options, rules, {});
    super("LambdaLR", optimizer, (epoch, { baseLr, index }) => baseLr * ofGroup(lrLambda, index)(epoch));
  }
}
