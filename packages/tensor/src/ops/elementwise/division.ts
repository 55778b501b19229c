import { t } from "@kindling/dispatch";
import type { Expr } from "@kindling/graph";
import { op, tensorType } from "../op.ts";
import { binary, twoOperands } from "./declare.ts";
import { pointwise, zeroGradient } from "./pointwise.ts";

/** `input / other` as float32, or with a `roundingMode` in the operands' own dtype. */
export const div = op("div", {
  args: twoOperands,
  options: { roundingMode: t.nullable(t.literal("floor", "trunc")).default(null) },
  returns: tensorType,
  meta: { category: "binary" },
}).implement((a, b, { roundingMode }) => {
  if (roundingMode === null) return quotient(a, b);
  return roundingMode === "floor" ? floorDivide(a, b) : truncatedQuotient(a, b);
});

const quotient = pointwise({
  value: (a, b) => a.div(b),
  saves: [[1], [0, 1]],
  gradients: [(grad, _, b) => grad.div(b), (grad, a, b) => grad.mul(a.div(b).div(b)).neg()],
});

const truncatedQuotient = pointwise({
  promotion: "numeric",
  value: (a, b) => (a.type === "f32" ? a.div(b).trunc() : a.div(divisor(b))),
  saves: "nothing",
  gradients: [zeroGradient, zeroGradient],
});

/** `input / other`, rounded down. */
export const floorDivide = binary("floorDivide", {
  promotion: "numeric",
  value(a, b) {
    const checked = divisor(b);
    const rest = a.fmod(checked);
    // Flooring a float quotient would be wrong where the division rounds up to a whole number.
    const truncated = a.type === "f32" ? a.sub(rest).div(b).round() : a.div(checked);
    const floored = truncated.sub(hasOtherSign(rest, b).cast(a.type));
    return a.type === "f32" ? b.eq(0).select(a.div(b), floored) : floored;
  },
  saves: "nothing",
  gradients: [zeroGradient, zeroGradient],
});

/** The remainder with the sign of `other`, like Python's `%`. */
export const remainder = binary("remainder", {
  promotion: "numeric",
  value(a, b) {
    const rest = a.fmod(divisor(b));
    return hasOtherSign(rest, b).select(rest.add(b), rest);
  },
  saves: [[], [0, 1]],
  gradients: [(grad) => grad, (grad, a, b) => grad.mul(a.floorDivide(b)).neg()],
});

/** The remainder with the sign of `input`, like JavaScript's `%`. */
export const fmod = binary("fmod", {
  promotion: "numeric",
  value: (a, b) => a.fmod(divisor(b)),
  saves: [[], [0, 1]],
  gradients: [(grad) => grad, (grad, a, b) => grad.mul(truncatedQuotient(a, b)).neg()],
});

function divisor(b: Expr): Expr {
  return b.type === "f32" ? b : b.guard(b.ne(0), dividedByZero);
}

function dividedByZero(): string {
  return 'an integer was divided by zero. Replace the zeros, or convert with to("float32") to get Infinity and NaN.';
}

function hasOtherSign(rest: Expr, b: Expr): Expr {
  return rest.ne(0).and(rest.lt(0).xor(b.lt(0)));
}
