import { t } from "@kindling/dispatch";
import type { Tensor } from "../../core/tensor.ts";
import { input, op, tensorType } from "../op.ts";
import { binary, operandType, twoOperands } from "./declare.ts";
import { type PointwiseRule, pointwise } from "./pointwise.ts";
import { where } from "./where.ts";

const meta = { category: "binary" };
const withAlpha = { args: twoOperands, options: { alpha: t.number.default(1) }, returns: tensorType, meta };

/** `input + alpha * other`. */
export const add = op("add", withAlpha).implement((a, b, { alpha }) =>
  alpha === 1 ? plus(a, b) : plusScaled(a, b, alpha),
);

/** `input - alpha * other`. */
export const sub = op("sub", withAlpha).implement((a, b, { alpha }) =>
  alpha === 1 ? minus(a, b) : minusScaled(a, b, alpha),
);

const plus = pointwise({
  promotion: "common",
  value: (a, b) => a.add(b),
  saves: "nothing",
  gradients: [(grad) => grad, (grad) => grad],
});

const minus = pointwise({
  promotion: "numeric",
  value: (a, b) => a.sub(b),
  saves: "nothing",
  gradients: [(grad) => grad, (grad) => grad.neg()],
});

const plusScaled = pointwise({
  promotion: "common",
  value: (a, b, alpha) => a.add(b.mul(alpha)),
  saves: [[], [2]],
  gradients: [(grad) => grad, (grad, _a, _b, alpha) => grad.mul(alpha)],
});

const minusScaled = pointwise({
  promotion: "numeric",
  value: (a, b, alpha) => a.sub(b.mul(alpha)),
  saves: [[], [2]],
  gradients: [(grad) => grad, (grad, _a, _b, alpha) => grad.mul(alpha).neg()],
});

/** `input * other`. */
export const mul = binary("mul", {
  promotion: "common",
  value: (a, b) => a.mul(b),
  saves: [[1], [0]],
  gradients: [(grad, _, b) => grad.mul(b), (grad, a) => grad.mul(a)],
});

/** The larger of each pair. Ties share the gradient. */
export const maximum = binary("maximum", extremum("max", "lt"));

/** The smaller of each pair. Ties share the gradient. */
export const minimum = binary("minimum", extremum("min", "gt"));

/** The angle of the point (`other`, `input`), from -π to π. */
export const atan2 = binary("atan2", {
  value: (y, x) => y.atan2(x),
  gradients: [
    (grad, y, x) => grad.mul(x.div(squaredRadius(x, y))),
    (grad, y, x) => grad.mul(y.div(squaredRadius(x, y))).neg(),
  ],
});

/** `log(exp(input) + exp(other))`, without overflow. */
export const logaddexp = binary("logaddexp", {
  value(a, b) {
    // Equal infinities have no difference.
    const gap = a.eq(b).select(0, a.sub(b).abs());
    return a.max(b).add(gap.neg().exp().log1p());
  },
  gradients: [(grad, a, b) => grad.mul(a.sub(b).sigmoid()), (grad, a, b) => grad.mul(b.sub(a).sigmoid())],
});

/** `input + weight * (end - input)`, exact at both ends. */
export const lerp = op("lerp", {
  args: [input, operandType.arg("end"), operandType.arg("weight")],
  returns: tensorType,
  meta,
}).implement((start, end, weight) => between(start, end, weight));

const between = pointwise({
  value(start, end, weight) {
    const nearStart = weight.abs().lt(0.5);
    const fromNearest = nearStart.select(weight, weight.sub(1));
    return nearStart.select(start, end).add(end.sub(start).mul(fromNearest));
  },
  saves: [[2], [2], [0, 1]],
  gradients: [
    (grad, _start, _end, weight) => grad.mul(weight.neg().add(1)),
    (grad, _start, _end, weight) => grad.mul(weight),
    (grad, start, end) => grad.mul(end.sub(start)),
  ],
});

function extremum(pick: "max" | "min", loses: "lt" | "gt"): PointwiseRule {
  const share = (grad: Tensor, own: Tensor, other: Tensor): Tensor =>
    where(own.eq(other), grad.mul(0.5), grad).maskedFill(own[loses](other), 0);
  return {
    promotion: "common",
    value: (a, b) => a[pick](b),
    gradients: [share, (grad, a, b) => share(grad, b, a)],
  };
}

/** Infinite at the origin, where the gradient is taken to be 0. */
function squaredRadius(x: Tensor, y: Tensor): Tensor {
  const sum = x.square().add(y.square());
  return sum.maskedFill(sum.eq(0), Infinity);
}
