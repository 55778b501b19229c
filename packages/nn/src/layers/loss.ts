import {
  binaryCrossEntropy,
  binaryCrossEntropyWithLogits,
  buffer,
  crossEntropy,
  ctcLoss,
  huberLoss,
  klDiv,
  l1Loss,
  mseLoss,
  nllLoss,
  smoothL1Loss,
  type Tensor,
} from "@kindling/tensor";
import { reserve } from "../module/fields.ts";
import { Layer, optionsOf } from "./layer.ts";
import { type LayerClass, type Op, type OpLayer, rulesOf } from "./op-layer.ts";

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

export interface CTCLossOptions extends LossOptions {
  /** The class that means "no label". */
  readonly blank?: number;
  /** Whether a target that does not fit its input has a loss and a gradient of 0, in place of Infinity and NaN. */
  readonly zeroInfinity?: boolean;
}

type Lengths = Parameters<typeof ctcLoss>[2];

type Weights = "weight" | "posWeight";

/** A loss keeps its weights in buffers of its own, and its other options in `options`. */
export type Loss<Options> = OpLayer<Omit<Options, Weights>, [input: Tensor, target: Tensor]> & {
  -readonly [Name in keyof Options & Weights]: Tensor | null;
};

/** A layer that calls `op(input, target, ...weights, options)`. The weights are the options that default to null. */
function lossOf<Options>(op: Op, defaults?: Options): LayerClass<[options?: Options], Loss<Options>> {
  const all = { reduction: "mean", ...defaults };
  const weights = Object.keys(all).filter((name) => Reflect.get(all, name) === null);
  return class extends Layer {
    static override readonly stateNames: Readonly<Record<string, string>> = { posWeight: "pos_weight" };
    readonly options: Record<string, unknown>;

    constructor(options?: object) {
      super();
      this.options = optionsOf(new.target, options, rulesOf(op, all));
      reserve(this, "buffer", ...weights);
      for (const name of weights) {
        const weight = this.options[name] as Tensor | null;
        Object.defineProperty(this, name, { ...FIELD, value: weight && buffer(weight) });
        delete this.options[name];
      }
    }

    forward(input: Tensor, target: Tensor): Tensor {
      return Reflect.apply(op, null, [input, target, ...weights.map((name) => Reflect.get(this, name)), this.options]);
    }
  } as never;
}

const FIELD = { writable: true, enumerable: true, configurable: true };

/** The cross entropy of logits `[batch, classes, ...]` against class indices or probabilities. */
export class CrossEntropyLoss extends /* @__PURE__ */ lossOf<CrossEntropyLossOptions>(crossEntropy, {
  weight: null,
  ignoreIndex: -100,
  labelSmoothing: 0,
}) {}

/** The negative log-likelihood of class indices under log-probabilities. */
export class NLLLoss extends /* @__PURE__ */ lossOf<NLLLossOptions>(nllLoss, { weight: null, ignoreIndex: -100 }) {}

/** The binary cross entropy of probabilities. */
export class BCELoss extends /* @__PURE__ */ lossOf<WeightedLossOptions>(binaryCrossEntropy, { weight: null }) {}

/** The binary cross entropy of logits, which is more stable than a sigmoid followed by `BCELoss`. */
export class BCEWithLogitsLoss extends /* @__PURE__ */ lossOf<BCEWithLogitsLossOptions>(binaryCrossEntropyWithLogits, {
  weight: null,
  posWeight: null,
}) {}

/** The squared difference. */
export class MSELoss extends /* @__PURE__ */ lossOf<LossOptions>(mseLoss) {}

/** The absolute difference. */
export class L1Loss extends /* @__PURE__ */ lossOf<LossOptions>(l1Loss) {}

/** The absolute difference, rounded off within `beta` (1) of zero. */
export class SmoothL1Loss extends /* @__PURE__ */ lossOf<LossOptions & { beta?: number }>(smoothL1Loss, { beta: 1 }) {}

/** Half the squared difference within `delta` (1) of zero, and linear beyond. */
export class HuberLoss extends /* @__PURE__ */ lossOf<LossOptions & { delta?: number }>(huberLoss, { delta: 1 }) {}

/** The Kullback-Leibler divergence of log-probabilities from a target distribution. */
export class KLDivLoss extends /* @__PURE__ */ lossOf<KLDivLossOptions>(klDiv, { logTarget: false }) {}

/** Connectionist temporal classification: the loss of labels that are not aligned with the frames. See `ctcLoss`. */
export class CTCLoss extends Layer {
  readonly options: Readonly<Required<CTCLossOptions>>;

  constructor(options?: CTCLossOptions) {
    super();
    const rules = rulesOf<CTCLossOptions>(ctcLoss, { blank: 0, reduction: "mean", zeroInfinity: false });
    this.options = optionsOf(new.target, options, rules) as Required<CTCLossOptions>;
  }

  forward(logProbs: Tensor, targets: Tensor, inputLengths: Lengths, targetLengths: Lengths): Tensor {
    return ctcLoss(logProbs, targets, inputLengths, targetLengths, this.options);
  }
}
