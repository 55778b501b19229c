import {
  binaryCrossEntropy,
  binaryCrossEntropyWithLogits,
  buffer,
  crossEntropy,
  huberLoss,
  klDiv,
  l1Loss,
  mseLoss,
  nllLoss,
  smoothL1Loss,
  type Tensor,
} from "@kindling/tensor";
import { Module } from "../module/module.ts";
import { resolveOptions } from "../options.ts";
import { Configured } from "./configured.ts";

export interface LossOptions {
  readonly reduction?: "mean" | "sum" | "none";
}

export interface WeightedLossOptions extends LossOptions {
  /** A weight for each class, or in the binary losses for each element. It becomes a buffer. */
  readonly weight?: Tensor | null;
}

export interface NLLLossOptions extends WeightedLossOptions {
  readonly ignoreIndex?: number;
}

export interface CrossEntropyLossOptions extends NLLLossOptions {
  readonly labelSmoothing?: number;
}

export interface BCEWithLogitsLossOptions extends WeightedLossOptions {
  /** A weight for the positive examples of each class. It becomes a buffer. */
  readonly posWeight?: Tensor | null;
}

export interface KLDivLossOptions {
  readonly reduction?: LossOptions["reduction"] | "batchmean";
  readonly logTarget?: boolean;
}

const MEAN = { reduction: "mean" } as const;

export abstract class WeightedLoss<Options extends object> extends Module {
  readonly options: Options;
  weight: Tensor | null;

  constructor(weight: Tensor | null, options: Options) {
    super();
    this.options = options;
    this.weight = weight === null ? null : buffer(weight);
  }
}

/** The cross entropy of logits `[batch, classes, ...]` against class indices or probabilities. */
export class CrossEntropyLoss extends WeightedLoss<Omit<CrossEntropyLossOptions, "weight">> {
  constructor(options?: CrossEntropyLossOptions) {
    const { weight, ...rest } = resolveOptions("CrossEntropyLoss", options, {
      ...MEAN,
      weight: null,
      ignoreIndex: -100,
      labelSmoothing: 0,
    });
    super(weight, rest);
  }

  forward(input: Tensor, target: Tensor): Tensor {
    return crossEntropy(input, target, this.weight, this.options);
  }
}

/** The negative log-likelihood of class indices under log-probabilities. */
export class NLLLoss extends WeightedLoss<Omit<NLLLossOptions, "weight">> {
  constructor(options?: NLLLossOptions) {
    const { weight, ...rest } = resolveOptions("NLLLoss", options, { ...MEAN, weight: null, ignoreIndex: -100 });
    super(weight, rest);
  }

  forward(input: Tensor, target: Tensor): Tensor {
    return nllLoss(input, target, this.weight, this.options);
  }
}

/** The binary cross entropy of probabilities. */
export class BCELoss extends WeightedLoss<Omit<WeightedLossOptions, "weight">> {
  constructor(options?: WeightedLossOptions) {
    const { weight, ...rest } = resolveOptions("BCELoss", options, { ...MEAN, weight: null });
    super(weight, rest);
  }

  forward(input: Tensor, target: Tensor): Tensor {
    return binaryCrossEntropy(input, target, this.weight, this.options);
  }
}

/** The binary cross entropy of logits, which is more stable than a sigmoid followed by `BCELoss`. */
export class BCEWithLogitsLoss extends WeightedLoss<LossOptions> {
  static override readonly stateNames: Readonly<Record<string, string>> = { posWeight: "pos_weight" };
  posWeight: Tensor | null;

  constructor(options?: BCEWithLogitsLossOptions) {
    const defaults = { ...MEAN, weight: null, posWeight: null };
    const { weight, posWeight, ...rest } = resolveOptions("BCEWithLogitsLoss", options, defaults);
    super(weight, rest);
    this.posWeight = posWeight === null ? null : buffer(posWeight);
  }

  forward(input: Tensor, target: Tensor): Tensor {
    return binaryCrossEntropyWithLogits(input, target, this.weight, this.posWeight, this.options);
  }
}

/** The squared difference. */
export class MSELoss extends Configured<LossOptions> {
  constructor(options?: LossOptions) {
    super(options, MEAN);
  }

  forward(input: Tensor, target: Tensor): Tensor {
    return mseLoss(input, target, this.options);
  }
}

/** The absolute difference. */
export class L1Loss extends Configured<LossOptions> {
  constructor(options?: LossOptions) {
    super(options, MEAN);
  }

  forward(input: Tensor, target: Tensor): Tensor {
    return l1Loss(input, target, this.options);
  }
}

/** The absolute difference, rounded off within `beta` (1) of zero. */
export class SmoothL1Loss extends Configured<LossOptions & { readonly beta?: number }> {
  constructor(options?: Partial<SmoothL1Loss["options"]>) {
    super(options, { ...MEAN, beta: 1 });
  }

  forward(input: Tensor, target: Tensor): Tensor {
    return smoothL1Loss(input, target, this.options);
  }
}

/** Half the squared difference within `delta` (1) of zero, and linear beyond. */
export class HuberLoss extends Configured<LossOptions & { readonly delta?: number }> {
  constructor(options?: Partial<HuberLoss["options"]>) {
    super(options, { ...MEAN, delta: 1 });
  }

  forward(input: Tensor, target: Tensor): Tensor {
    return huberLoss(input, target, this.options);
  }
}

/** The Kullback-Leibler divergence of log-probabilities from a target distribution. */
export class KLDivLoss extends Configured<KLDivLossOptions> {
  constructor(options?: KLDivLossOptions) {
    super(options, { ...MEAN, logTarget: false });
  }

  forward(input: Tensor, target: Tensor): Tensor {
    return klDiv(input, target, this.options);
  }
}
