import { Expr } from "@kindling/graph";
import { opError } from "../../core/errors.ts";
import { op, tensorType } from "../op.ts";
import { commonDtype } from "../promotion.ts";
import { operandType } from "./declare.ts";
import { type Pointwise, pointwise, zeroGradient } from "./pointwise.ts";

/** Whole exponents up to this size become multiplications, and so are part of the plan. */
const SMALL_EXPONENT = 8;

/** `input` to the power of `exponent`. Either may be a number. */
export const pow = op("pow", {
  args: [operandType.arg("input"), operandType.arg("exponent")],
  returns: tensorType,
  meta: { category: "binary" },
}).implement((base, exponent) => {
  if (typeof exponent !== "number") return power(base, exponent);
  if (exponent < 0 && commonDtype([base, exponent]) !== "float32") {
    throw opError(`integers cannot be raised to the negative power ${exponent}. Convert with to("float32").`);
  }
  if (typeof base === "number" || base.dtype === "bool") return power(base, exponent);
  if (Math.abs(exponent) === 0.5) return exponent > 0 ? base.sqrt() : base.rsqrt();
  return smallPowers.get(exponent)?.(base) ?? power(base, exponent);
});

const power = pointwise({
  promotion: "numeric",
  value: (base, exponent) => (base.type === "f32" ? base.pow(exponent) : integerPower(base, exponent)),
  gradients: [
    (grad, base, exponent) => {
      // 0⁰ is constant, but 0 · 0⁻¹ is NaN.
      const safe = base.maskedFill(base.eq(0).logicalAnd(exponent.eq(0)), 1);
      return grad.mul(exponent.mul(safe.pow(exponent.sub(1))));
    },
    (grad, base, exponent) => {
      const safe = base.maskedFill(base.eq(0).logicalAnd(exponent.ge(0)), 1);
      return grad.mul(safe.pow(exponent).mul(safe.log()));
    },
  ],
});

const smallPowers = new Map<number, Pointwise>();
for (let n = -SMALL_EXPONENT; n <= SMALL_EXPONENT; n++) {
  smallPowers.set(
    n,
    pointwise({
      promotion: "numeric",
      value: (x) => (n < 0 ? multiplied(x, -n).reciprocal() : multiplied(x, n)),
      gradients: [n === 0 ? zeroGradient : (grad, x) => grad.mul(x.pow(n - 1).mul(n))],
    }),
  );
}

function multiplied(x: Expr, count: number): Expr {
  if (count < 2) return count === 1 ? x : Expr.constant(1, x.type);
  const even = multiplied(x.mul(x), count >> 1);
  return count % 2 === 1 ? even.mul(x) : even;
}

/** By repeated squaring. A negative power truncates to 0, unless the base is ±1. */
function integerPower(base: Expr, exponent: Expr): Expr {
  let result = Expr.constant(1, "i32");
  for (let bit = 0, square = base; bit < 31; bit++, square = square.mul(square)) {
    const isSet = exponent.and(2 ** bit).ne(0);
    result = isSet.select(result.mul(square), result);
  }
  return exponent.lt(0).and(base.abs().ne(1)).select(0, result);
}
