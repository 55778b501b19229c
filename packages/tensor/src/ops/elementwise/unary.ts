import type { Expr } from "@kindling/graph";
import type { Tensor } from "../../core/tensor.ts";
import { unary } from "./declare.ts";
import { type PointwiseRule, zeroGradient } from "./pointwise.ts";

const MANTISSA = 2 ** 23 - 1;

/** -x. */
export const neg = unary("neg", {
  promotion: "numeric",
  value: (x) => x.neg(),
  saves: "nothing",
  gradients: [(grad) => grad.neg()],
});

/** The absolute value. */
export const abs = unary("abs", {
  promotion: "numeric",
  value: (x) => x.abs(),
  gradients: [(grad, x) => grad.mul(x.sign())],
});

/** 1 above zero, -1 below it, and otherwise 0. */
export const sign = unary("sign", {
  promotion: "common",
  value: (x) => x.gt(0).cast(x.type).sub(x.lt(0).cast(x.type)),
  saves: "nothing",
  gradients: [zeroGradient],
});

/** x². */
export const square = unary("square", {
  promotion: "numeric",
  value: (x) => x.mul(x),
  gradients: [(grad, x) => grad.mul(x.add(x))],
});

/** The square root. */
export const sqrt = unary("sqrt", {
  value: (x) => x.sqrt(),
  saves: "output",
  gradients: [(grad, y) => grad.div(y.add(y))],
});

/** 1 / √x. */
export const rsqrt = unary("rsqrt", {
  value: (x) => x.sqrt().reciprocal(),
  saves: "output",
  gradients: [(grad, y) => grad.mul(-0.5).mul(y.pow(3))],
});

/** 1 / x. */
export const reciprocal = unary("reciprocal", {
  value: (x) => x.reciprocal(),
  saves: "output",
  gradients: [(grad, y) => grad.neg().mul(y.square())],
});

/** eˣ. */
export const exp = unary("exp", {
  value: (x) => x.exp(),
  saves: "output",
  gradients: [(grad, y) => grad.mul(y)],
});

/** eˣ - 1, accurate near 0. */
export const expm1 = unary("expm1", {
  value: (x) => x.expm1(),
  gradients: [(grad, x) => grad.mul(x.exp())],
});

/** The natural logarithm. */
export const log = unary("log", {
  value: (x) => x.log(),
  gradients: [(grad, x) => grad.div(x)],
});

/** The logarithm to base 2, exact at powers of two. */
export const log2 = unary("log2", {
  value(x) {
    const y = x.log().mul(Math.LOG2E);
    return x.bitcast().and(MANTISSA).eq(0).select(y.round(), y);
  },
  gradients: [(grad, x) => grad.div(x.mul(Math.LN2))],
});

/** The logarithm to base 10. */
export const log10 = unary("log10", {
  value: (x) => x.log().div(Math.LN10),
  gradients: [(grad, x) => grad.div(x).mul(Math.LOG10E)],
});

/** log(1 + x), accurate near 0. */
export const log1p = unary("log1p", {
  value: (x) => x.log1p(),
  gradients: [(grad, x) => grad.div(x.add(1))],
});

/** The sine. */
export const sin = unary("sin", {
  value: (x) => x.sin(),
  gradients: [(grad, x) => grad.mul(x.cos())],
});

/** The cosine. */
export const cos = unary("cos", {
  value: (x) => x.cos(),
  gradients: [(grad, x) => grad.mul(x.sin()).neg()],
});

/** The tangent. */
export const tan = unary("tan", {
  value: (x) => x.tan(),
  saves: "output",
  gradients: [(grad, y) => grad.mul(y.square().add(1))],
});

/** The inverse sine. */
export const asin = unary("asin", {
  value: (x) => x.atan2(otherLeg(x)),
  gradients: [asinGradient],
});

/** The inverse cosine. */
export const acos = unary("acos", {
  value: (x) => otherLeg(x).atan2(x),
  gradients: [(grad, x) => asinGradient(grad, x).neg()],
});

/** The inverse tangent. */
export const atan = unary("atan", {
  value: (x) => x.atan(),
  gradients: [(grad, x) => grad.div(x.square().add(1))],
});

/** The hyperbolic sine. */
export const sinh = unary("sinh", {
  value(x) {
    // 2 sinh(x/2) cosh(x/2), since eˣ overflows before the result does.
    const m = x.abs().mul(0.5).expm1();
    const inverse = m.add(1).reciprocal();
    const size = m.mul(inverse.add(1)).mul(m.add(1).add(inverse).mul(0.5));
    return x.lt(0).select(size.neg(), size);
  },
  gradients: [(grad, x) => grad.mul(x.cosh())],
});

/** The hyperbolic cosine. */
export const cosh = unary("cosh", {
  value(x) {
    const root = x.abs().mul(0.5).exp();
    const half = root.mul(0.5).mul(root);
    return half.add(half.reciprocal().mul(0.25));
  },
  gradients: [(grad, x) => grad.mul(x.sinh())],
});

/** The error function. */
export const erf = unary("erf", {
  value: (x) => x.erf(),
  gradients: [(grad, x) => grad.mul(2 / Math.sqrt(Math.PI)).mul(x.square().neg().exp())],
});

/** Rounds down. */
export const floor = unary("floor", rounding("floor"));

/** Rounds up. */
export const ceil = unary("ceil", rounding("ceil"));

/** Rounds to the nearest whole number; halves go to the even one. */
export const round = unary("round", rounding("round"));

/** Rounds toward zero. */
export const trunc = unary("trunc", rounding("trunc"));

function rounding(mode: "floor" | "ceil" | "round" | "trunc"): PointwiseRule {
  return {
    promotion: "numeric",
    value: (x) => (x.type === "f32" ? x[mode]() : x),
    saves: "nothing",
    gradients: [zeroGradient],
  };
}

/** √(1 - x²), factored so that it stays accurate near ±1. */
function otherLeg(x: Expr): Expr {
  return x.add(1).mul(x.neg().add(1)).sqrt();
}

function asinGradient(grad: Tensor, x: Tensor): Tensor {
  return grad.mul(x.add(1).mul(x.neg().add(1)).rsqrt());
}
