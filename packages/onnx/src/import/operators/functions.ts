import {
  dropout,
  elu,
  fft,
  gelu,
  hardswish,
  leakyRelu,
  mish,
  onesLike,
  pad,
  rand,
  randn,
  silu,
  softplus,
  type Tensor,
  where,
  zerosLike,
} from "@kindling/tensor";
import { resolveDim, sizeOf } from "@kindling/tensor/internal";
import { Known } from "../known.ts";
import type { Node } from "../node.ts";
import { type Operator, type Operators, operator } from "./operator.ts";

type Unary = (x: Tensor) => Tensor;

/** A function of one tensor, and of attributes that are floats, with their defaults. */
function mapping(
  compute: (x: Tensor, ...settings: number[]) => Tensor,
  defaults: Record<string, number> = {},
): Operator {
  return operator(["tensor"], (node) => {
    const settings = Object.entries(defaults).map(([name, value]) => node.float(name, value));
    return (x) => compute(x, ...settings);
  });
}

/** Before opset 13, these work on all the dimensions from the axis on, as if they were one. */
function alongAxis(compute: (x: Tensor, dim: number) => Tensor): Operator {
  return operator(["tensor"], (node) => {
    const axis = node.int("axis", node.opset < 13 ? 1 : -1);
    return (x) => {
      const dim = resolveDim(axis, x.ndim);
      if (node.opset >= 13 || dim === x.ndim - 1) return compute(x, dim);
      return compute(x.reshape([sizeOf(x.shape.slice(0, dim)), sizeOf(x.shape.slice(dim))]), 1).reshape(x.shape);
    };
  });
}

function random(draw: typeof rand, spreadOf: (node: Node) => [offset: number, scale: number]): Operator {
  return operator(["outline"], (node) => {
    const [offset, scale] = spreadOf(node);
    node.choice("dtype", 1);
    return (like) => draw(like.shape, { device: node.device }).mul(scale).add(offset);
  });
}

function swishOf(node: Node): Unary {
  const alpha = node.float("alpha", 1);
  return (x) => (alpha === 1 ? silu(x) : x.mul(x.mul(alpha).sigmoid()));
}

/** The largest term, 1, stays out of the sum, so that a log-probability near 0 keeps its digits. */
function logSoftmax(x: Tensor, dim: number): Tensor {
  const shifted = x.sub(x.detach().amax(dim, { keepdim: true }));
  const isLargest = shifted.eq(0);
  const rest = where(isLargest, shifted.expm1(), shifted.exp()).sum(dim, { keepdim: true });
  return shifted.sub(rest.add(isLargest.sum(dim, { keepdim: true }).sub(1)).log1p());
}

/** From here on, asinh and acosh grow as the logarithm does, to float32's last bit. */
const FAR = 2 ** 12;

/** The logarithm of 1 + `excess`, which neither cancels near zero nor squares what is large. */
function areaOf(x: Tensor, excess: Unary): Tensor {
  const isFar = x.gt(FAR);
  return excess(where(isFar, FAR, x))
    .log1p()
    .add(where(isFar, x, FAR).div(FAR).log());
}

const METHODS = [
  "acos",
  "asin",
  "atan",
  "cos",
  "cosh",
  "erf",
  "exp",
  "expm1",
  "log",
  "log1p",
  "relu",
  "round",
  "sigmoid",
  "sin",
  "sinh",
  "tan",
  "tanh",
] as const;

export const FUNCTIONS: Operators = {
  ...Object.fromEntries(METHODS.map((name) => [name[0].toUpperCase() + name.slice(1), mapping((x) => x[name]())])),
  Asinh: mapping((x) => {
    const sign = x.ge(0).to("float32").mul(2).sub(1);
    return areaOf(x.mul(sign), (y) => y.square().div(y.square().add(1).sqrt().add(1)).add(y)).mul(sign);
  }),
  Acosh: mapping((x) => areaOf(x, (y) => y.sub(1).sqrt().mul(y.add(1).sqrt()).add(y.sub(1)))),
  Atanh: mapping((x) => x.log1p().sub(x.neg().log1p()).div(2)),
  IsNaN: mapping((x) => x.isnan()),
  IsInf: operator(["tensor"], (node) => {
    // Nothing equals NaN.
    const [low, high] = [
      node.flag("detect_negative", true) ? -Infinity : NaN,
      node.flag("detect_positive", true) ? Infinity : NaN,
    ];
    return (x) => x.eq(low).logicalOr(x.eq(high));
  }),

  Celu: mapping((x, alpha) => where(x.gt(0), x, x.clamp(null, 0).div(alpha).expm1().mul(alpha)), { alpha: 1 }),
  Elu: mapping((x, alpha) => elu(x, { alpha }), { alpha: 1 }),
  Selu: mapping((x, alpha, gamma) => elu(x, { alpha }).mul(gamma), { alpha: 1.6732632, gamma: 1.050701 }),
  HardSigmoid: mapping((x, alpha, beta) => x.mul(alpha).add(beta).clamp(0, 1), { alpha: 0.2, beta: 0.5 }),
  HardSwish: mapping((x) => hardswish(x)),
  LeakyRelu: mapping((x, alpha) => leakyRelu(x, alpha), { alpha: 0.01 }),
  Mish: mapping((x) => mish(x)),
  Softplus: mapping((x) => softplus(x)),
  Softsign: mapping((x) => x.div(x.abs().add(1))),
  ThresholdedRelu: mapping((x, alpha) => where(x.gt(alpha), x, 0), { alpha: 1 }),
  PRelu: operator(["tensor", "tensor"], () => (x, slope) => where(x.gt(0), x, x.mul(slope))),
  Gelu: operator(["tensor"], (node) => {
    const approximate = node.choice("approximate", "none", "tanh");
    return (x) => gelu(x, { approximate });
  }),
  Swish: operator(["tensor"], swishOf),
  SwiGLU: operator(["tensor", "tensor"], (node) => {
    const swish = swishOf(node);
    return (gate, x) => swish(gate).mul(x);
  }),
  Softmax: alongAxis((x, dim) => x.softmax(dim)),
  LogSoftmax: alongAxis(logSoftmax),
  Hardmax: alongAxis((x, dim) => zerosLike(x).scatter(dim, x.argmax(dim, { keepdim: true }), 1)),

  DFT: operator(["tensor", "numbers?", "numbers?"], (node) => {
    const [isInverse, isOneSided] = [node.flag("inverse"), node.flag("onesided")];
    const usualAxis = node.opset < 20 ? node.int("axis", 1) : -2;
    return (x, [length] = [], [axis] = [usualAxis]) => {
      const options = { n: length ?? null, dim: resolveDim(axis, x.ndim) };
      if (isOneSided && isInverse) return fft.irfft(x, options).unsqueeze(-1);
      if (isOneSided && x.size(-1) !== 1) throw new Error("a one-sided transform needs real numbers");
      if (isOneSided) return fft.rfft(x.squeeze(-1), options);
      return (isInverse ? fft.ifft : fft.fft)(x.size(-1) === 1 ? pad(x, [0, 1]) : x, options);
    };
  }),

  RandomNormalLike: random(randn, (node) => [node.float("mean", 0), node.float("scale", 1)]),
  RandomUniformLike: random(rand, (node) => {
    const low = node.float("low", 0);
    return [low, node.float("high", 1) - low];
  }),
  Dropout: operator(
    ["tensor", "numbers?", "value?"],
    (node) => {
      const seed = node.int("seed", null);
      return (x, [ratio] = [0.5], mode) => {
        const isSet = mode !== undefined && Known.of(mode).data[0] !== 0;
        // A mode that is an input of the model is obeyed, whatever the module's is.
        const training = mode === undefined || mode instanceof Known ? node.trains(isSet) : isSet;
        if (training && isSet && ratio > 0 && seed !== null)
          throw new Error("its seed is not supported. Use manualSeed.");
        if (!node.outputs[1]) return dropout(x, ratio, { training });
        const factors = dropout(onesLike(x), ratio, { training });
        return [x.mul(factors), factors.ne(0)];
      };
    },
    2,
  ),
};
