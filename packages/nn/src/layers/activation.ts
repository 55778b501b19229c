import {
  elu,
  gelu,
  glu,
  hardsigmoid,
  hardswish,
  hardtanh,
  leakyRelu,
  logSoftmax,
  logsigmoid,
  mish,
  relu,
  relu6,
  scope,
  sigmoid,
  silu,
  softmax,
  softplus,
  type Tensor,
  tanh,
  where,
} from "@kindling/tensor";
import { is, show } from "@kindling/tensor/internal";
import { constant } from "../init/basic.ts";
import { layerError } from "../module/running.ts";
import { Layer, optionsOf } from "./layer.ts";
import { type LayerClass, layerOf, type Op, type OpLayer } from "./op-layer.ts";
import { newParameter } from "./weights.ts";

/** `max(x, 0)`. */
export class ReLU extends /* @__PURE__ */ layerOf(relu) {}

/** ReLU, capped at 6. */
export class ReLU6 extends /* @__PURE__ */ layerOf(relu6) {}

/** `1 / (1 + exp(-x))`. */
export class Sigmoid extends /* @__PURE__ */ layerOf(sigmoid) {}

/** The hyperbolic tangent. */
export class Tanh extends /* @__PURE__ */ layerOf(tanh) {}

/** `x · sigmoid(x)`, also called swish. */
export class SiLU extends /* @__PURE__ */ layerOf(silu) {}

/** `x · tanh(softplus(x))`. */
export class Mish extends /* @__PURE__ */ layerOf(mish) {}

/** `log(sigmoid(x))`, without underflow. */
export class LogSigmoid extends /* @__PURE__ */ layerOf(logsigmoid) {}

/** `relu6(x + 3) / 6`. */
export class Hardsigmoid extends /* @__PURE__ */ layerOf(hardsigmoid) {}

/** `x · hardsigmoid(x)`. */
export class Hardswish extends /* @__PURE__ */ layerOf(hardswish) {}

/** ReLU with a slope, 0.01 by default, below zero. */
export class LeakyReLU extends /* @__PURE__ */ layerOf(leakyRelu, { negativeSlope: 0.01 }) {}

/** `x` above zero and `alpha · (exp(x) - 1)` below. */
export class ELU extends /* @__PURE__ */ layerOf(elu, { alpha: 1 }) {}

/** `x · Φ(x)`, exactly or by the tanh approximation. */
export class GELU extends /* @__PURE__ */ layerOf<{ approximate: "none" | "tanh" }>(gelu, { approximate: "none" }) {}

/** `log(1 + exp(beta · x)) / beta`. */
export class Softplus extends /* @__PURE__ */ layerOf(softplus, { beta: 1, threshold: 20 }) {}

/** Clamps to between `minVal` (-1) and `maxVal` (1). */
export class Hardtanh extends /* @__PURE__ */ layerOf(hardtanh, { minVal: -1, maxVal: 1 }) {}

/** Gates the first half of `dim` (the last) by the sigmoid of the second. */
export class GLU extends /* @__PURE__ */ layerOf(glu, { dim: -1 }) {}

/** Its `dim` has no default, as PyTorch's is a deprecated guess. */
function alongDim(op: Op): LayerClass<[options: { readonly dim: number }], OpLayer<{ dim: number }>> {
  return class extends layerOf(op, { dim: Number.NaN }) {
    constructor(options: { readonly dim: number }) {
      super(options);
      if (Number.isNaN(this.options.dim)) throw new TypeError(`${new.target.name}: give a dim, such as { dim: -1 }`);
    }
  };
}

/** Turns scores into probabilities that sum to 1 along `dim`. */
export class Softmax extends /* @__PURE__ */ alongDim(softmax) {}

/** The logarithm of `Softmax`, without underflow. */
export class LogSoftmax extends /* @__PURE__ */ alongDim(logSoftmax) {}

/** A leaky ReLU that learns its slope: one for all, or one for each channel (dimension 1). */
export class PReLU extends Layer {
  readonly options: { readonly numParameters: number; readonly init: number };
  weight: Tensor;

  constructor(options?: Partial<PReLU["options"]>) {
    super();
    const rules = { numParameters: is.whole(1).default(1), init: is.finite.default(0.25) };
    this.options = optionsOf(new.target, options, rules);
    this.weight = newParameter([this.options.numParameters]);
    this.resetParameters();
  }

  resetParameters(): void {
    constant(this.weight, this.options.init);
  }

  forward(input: Tensor): Tensor {
    const slopes = this.weight.numel();
    if (slopes !== 1 && input.shape[1] !== slopes) {
      throw layerError(this, `expected [batch, ${slopes}, ...], but the input is ${show(input.shape)}`);
    }
    const shape = input.shape.map((_, dim) => (dim === 1 ? slopes : 1));
    return scope(() => where(input.gt(0), input, input.mul(this.weight.reshape(shape))));
  }
}
