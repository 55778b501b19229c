import { checkOptions, is } from "@kindling/tensor/internal";
import type { Optimizer } from "../core/optimizer.ts";
import { FormulaScheduler, ofGroup, type PerGroup, perGroup } from "./scheduler.ts";

/** `lrLambda` gives the factor on the initial learning rate at each epoch. */
export interface LambdaLROptions {
  readonly lrLambda: PerGroup<(epoch: number) => number>;
}

/** Scales the starting rate by a function of the step. The function is not part of the state dict. */
export class LambdaLR extends FormulaScheduler {
  constructor(optimizer: Optimizer, options: LambdaLROptions) {
    const settings = checkOptions("LambdaLR", options, { lrLambda: perGroup("LambdaLR", optimizer, is.func) });
    const { lrLambda } = settings;
    super("LambdaLR", optimizer, settings, (epoch, { baseLr, index }) => baseLr * ofGroup(lrLambda, index)(epoch));
  }
}
