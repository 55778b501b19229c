import { Expr } from "../ir/expr.ts";

// A GPU may assume that floats are finite and normal, so special values are found by their bits.

export const MANTISSA_BITS = 23;
export const EXPONENT_BIAS = 127;
export const SMALLEST_NORMAL = 2 ** -126;
const SIGN_BIT = 1 << 31;

export function bitsOf(value: number): number {
  return new Int32Array(Float32Array.of(value).buffer)[0];
}

/** The bits of |x|. As integers they sort like the numbers, with NaN above infinity. */
export function magnitude(x: Expr): Expr {
  return x.bitcast().and(~SIGN_BIT);
}

export function isZero(x: Expr): Expr {
  return magnitude(x).eq(0);
}

export function isInfinite(x: Expr): Expr {
  return magnitude(x).eq(bitsOf(Infinity));
}

/** Whether |x| < limit; false for NaN. */
export function isWithin(x: Expr, limit: number): Expr {
  return magnitude(x).lt(bitsOf(limit));
}

/** True for -0 too. */
export function hasMinusSign(x: Expr): Expr {
  return x.bitcast().lt(0);
}

/** `value`, negated if `sign` has a minus sign. */
export function timesSignOf(value: Expr, sign: Expr): Expr {
  return value.bitcast().xor(sign.bitcast().and(SIGN_BIT)).bitcast();
}

/** 2ⁿ for an i32 from -126 to 127. */
export function powerOfTwo(n: Expr): Expr {
  return n.add(EXPONENT_BIAS).shl(MANTISSA_BITS).bitcast();
}

/** The 24 bits of a finite |x| as an i32, and its biased exponent: |x| = significand · 2^(exponent - 150). */
export function decompose(x: Expr): { significand: Expr; exponent: Expr } {
  const exponent = magnitude(x).ushr(MANTISSA_BITS).max(1);
  return { significand: magnitude(x).sub(exponent.sub(1).shl(MANTISSA_BITS)), exponent };
}

/** Two floats of 12 bits that add up to x. The product of any two such halves is exact. */
export function halves(x: Expr): [high: Expr, low: Expr] {
  const high = x.bitcast().and(~0xfff).bitcast();
  return [high, x.sub(high)];
}

/** `Σ coefficients[i] · xⁱ`. Unless a table says otherwise, it minimises the largest relative error of its function. */
export function polynomial(x: Expr, coefficients: readonly number[]): Expr {
  return coefficients.map((value) => Expr.constant(value)).reduceRight((sum, next) => sum.fma(x, next));
}
