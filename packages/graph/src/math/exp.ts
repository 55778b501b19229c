import type { Expr } from "../ir/expr.ts";
import { bitsOf, EXPONENT_BIAS, MANTISSA_BITS, polynomial } from "./float-bits.ts";

/** (eʳ - 1) / r for |r| ≤ 0.35. */
const EXPM1_OVER_R = [1, 0.49999997, 0.16666542, 0.041667424, 0.008366877, 0.0013872619];

/** So few bits of ln 2 that its product with an exponent is exact. */
const LN2_HIGH = 355 / 512;

/** Between these, eˣ is a normal float. */
const LOWEST = -87.33654;
const HIGHEST = 88.72283;

/** eˣ = 2ⁿ · eʳ. Results below the smallest normal float are 0. */
export function exp(x: Expr): Expr {
  const { r, exponent } = reduce(x);
  const scaled = expNearZero(r).bitcast().add(exponent).bitcast();
  return orOverflow(x, x.lt(LOWEST).select(0, scaled));
}

/** The same for x ≤ 0 or NaN, in three quarters of the instructions: nothing overflows, and a product keeps NaN. */
export function expOfNonPositive(x: Expr): Expr {
  const { r, exponent } = reduce(x, EXPONENT_BIAS);
  return x.lt(LOWEST).select(0, expNearZero(r).mul(exponent.bitcast()));
}

/** eˣ - 1 = 2 · (h · (eʳ - 1) + h - ½) with h = 2ⁿ⁻¹, which is finite where 2ⁿ is not. */
export function expm1(x: Expr): Expr {
  const { n, r, exponent } = reduce(x, EXPONENT_BIAS - 1);
  const ratio = polynomial(r, EXPM1_OVER_R);
  const h = exponent.bitcast();
  const general = h.fma(r.mul(ratio), h.sub(0.5)).mul(2);
  return orOverflow(x, x.lt(-18).select(-1, n.eq(0).select(x.mul(ratio), general)));
}

/** 1 / (1 + e⁻ˣ). Past the one bound the power is lost beside 1, and at the other 2ⁿ is infinite, so no case is apart. */
export function sigmoid(x: Expr): Expr {
  const { r, exponent } = reduce(x.neg().max(-87).min(89), EXPONENT_BIAS);
  return expNearZero(r).fma(exponent.bitcast(), 1).reciprocal();
}

/** eʳ for |r| ≤ 0.35. */
export function expNearZero(r: Expr): Expr {
  return r.fma(polynomial(r, EXPM1_OVER_R), 1);
}

/** x = n · ln 2 + r, with n whole. `exponent` is n + bias, in the place of a float's exponent. */
function reduce(x: Expr, bias = 0): { n: Expr; r: Expr; exponent: Expr } {
  // Adding this rounds, and leaves n in the low bits. It comes off as an integer, which no compiler can cancel.
  const shift = 1.5 * 2 ** MANTISSA_BITS + bias;
  const bits = x.fma(Math.LOG2E, shift).bitcast();
  const n = bits.sub(bitsOf(shift)).cast("f32");
  return { n, r: n.fma(LN2_HIGH - Math.LN2, n.fma(-LN2_HIGH, x)), exponent: bits.shl(MANTISSA_BITS) };
}

/** Infinity for a large x and NaN for NaN; otherwise `value`. */
function orOverflow(x: Expr, value: Expr): Expr {
  return x.gt(HIGHEST).or(x.isNan()).select(x.add(Infinity), value);
}
