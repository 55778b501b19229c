import { t } from "@kindling/dispatch";
import { opError } from "../../core/errors.ts";
import { input, op, tensorType } from "../op.ts";
import { unary } from "./declare.ts";
import { fusedGradient } from "./fused-gradient.ts";
import { pointwise } from "./pointwise.ts";
import { where } from "./where.ts";

// The piecewise activations. Each selects rather than calls `max`: that is faster, and NaN still passes through.

const activation = { args: [input], returns: tensorType, meta: { category: "activation" } } as const;

/** `max(x, 0)`. */
export const relu = unary(
  "relu",
  {
    promotion: "numeric",
    value: (x) => x.le(0).select(0, x),
    saves: "output",
    gradients: [fusedGradient((grad, y) => y.le(0).select(0, grad))],
  },
  "activation",
);

/** `min(max(x, 0), 6)`. */
export const relu6 = unary(
  "relu6",
  {
    promotion: "numeric",
    value: (x) => x.le(0).select(0, x.gt(6).select(6, x)),
    saves: "output",
    gradients: [fusedGradient((grad, y) => y.le(0).or(y.ge(6)).select(0, grad))],
  },
  "activation",
);

/** `x` above zero, and `negativeSlope * x` below. */
export const leakyRelu = /* @__PURE__ */ op("leakyRelu", {
  ...activation,
  options: { negativeSlope: t.number.default(0.01) },
  positional: ["negativeSlope"],
}).implement((x, { negativeSlope }) => leaky(x, negativeSlope));

const leaky = pointwise({
  value: (x, slope) => x.gt(0).select(x, x.mul(slope)),
  gradients: [fusedGradient((grad, x, slope) => x.gt(0).select(grad, grad.mul(slope)))],
});

/** `x` above zero, and `alpha * (eˣ - 1)` below. */
export const elu = /* @__PURE__ */ op("elu", { ...activation, options: { alpha: t.number.default(1) } }).implement(
  (x, { alpha }) => exponentialLinear(x, alpha),
);

const exponentialLinear = pointwise({
  value: (x, alpha) => x.gt(0).select(x, x.expm1().mul(alpha)),
  gradients: [(grad, x, alpha) => where(x.gt(0), grad, grad.mul(alpha).mul(x.clamp({ max: 0 }).exp()))],
});

/** `x` limited to between `minVal` and `maxVal`. */
export const hardtanh = /* @__PURE__ */ op("hardtanh", {
  ...activation,
  options: { minVal: t.number.default(-1), maxVal: t.number.default(1) },
}).implement((x, { minVal, maxVal }) => {
  if (!(minVal <= maxVal)) throw opError(`minVal ${minVal} must not be above maxVal ${maxVal}`, RangeError);
  return limited(x, minVal, maxVal);
});

const limited = pointwise({
  promotion: "numeric",
  value: (x, low, high) => x.lt(low).select(low, x.gt(high).select(high, x)),
  gradients: [fusedGradient((grad, x, low, high) => x.le(low).or(x.ge(high)).select(0, grad))],
});

/** `relu6(x + 3) / 6`. */
export const hardsigmoid = unary(
  "hardsigmoid",
  {
    value: (x) => x.le(-3).select(0, x.ge(3).select(1, x.add(3).div(6))),
    gradients: [fusedGradient((grad, x) => x.abs().ge(3).select(0, grad.div(6)))],
  },
  "activation",
);

/** `x * hardsigmoid(x)`. */
export const hardswish = unary(
  "hardswish",
  {
    value: (x) => x.le(-3).select(0, x.ge(3).select(x, x.mul(x.add(3)).div(6))),
    gradients: [
      fusedGradient(
        (grad, x) => x.le(-3).select(0, x.ge(3).select(grad, grad.mul(x.fma(1 / 3, 0.5)))),
        (x) => x.abs().lt(3).div(3),
      ),
    ],
  },
  "activation",
);
