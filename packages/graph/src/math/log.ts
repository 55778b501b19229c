import type { Expr } from "../ir/expr.ts";
import { bitsOf, isZero, MANTISSA_BITS, polynomial, SMALLEST_NORMAL } from "./float-bits.ts";

/** ln(1 + f) / f for √½ ≤ 1 + f ≤ √2. */
const LOG1P_OVER_F = [
  1, -0.4999999, 0.33333948, -0.25001788, 0.19962159, -0.1656992, 0.14916624, -0.14310816, 0.08742271,
];

export function log(x: Expr): Expr {
  const { k, f } = reduceForLog(x);
  return withSpecialCases(x, logOfReduced(k, f));
}

export function log1p(x: Expr): Expr {
  const sum = x.add(1);
  const { k, f } = reduceForLog(sum);
  // Near 0, x is the f that the sum rounded away.
  return isZero(x).select(x, withSpecialCases(sum, logOfReduced(k, k.eq(0).select(x, f))));
}

/** A positive, finite x as 2ᵏ · (1 + f), with k whole and √½ ≤ 1 + f < √2. Both are exact. */
export function reduceForLog(x: Expr): { k: Expr; f: Expr } {
  // A denormal's bits count units of 2⁻¹⁴⁹, so a cast makes it normal with no arithmetic that a GPU would flush.
  const isDenormal = x.bitcast().lt(bitsOf(SMALLEST_NORMAL));
  const normalized = x.bitcast().cast("f32").bitcast();
  const bits = isDenormal.select(normalized.sub(149 << MANTISSA_BITS), x.bitcast());
  const k = bits.sub(bitsOf(Math.SQRT1_2)).shr(MANTISSA_BITS);
  return { k: k.cast("f32"), f: bits.sub(k.shl(MANTISSA_BITS)).bitcast().sub(1) };
}

function logOfReduced(k: Expr, f: Expr): Expr {
  return k.fma(Math.LN2, f.mul(polynomial(f, LOG1P_OVER_F)));
}

function withSpecialCases(x: Expr, logarithm: Expr): Expr {
  const bits = x.bitcast();
  const ofPositive = bits.lt(bitsOf(Infinity)).select(logarithm, x);
  // A minus sign spreads over all the bits, which makes a NaN.
  return isZero(x).select(-Infinity, ofPositive.bitcast().or(bits.shr(31)).bitcast());
}
