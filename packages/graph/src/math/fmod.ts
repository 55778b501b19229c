import type { Expr } from "../ir/expr.ts";
import {
  decompose,
  EXPONENT_BIAS,
  isWithin,
  isZero,
  MANTISSA_BITS,
  magnitude,
  powerOfTwo,
  timesSignOf,
} from "./float-bits.ts";

/** Exact for every quotient: with |x| = a · 2ᵈ and |y| = m in y's units, it finds a · 2ᵈ mod m in integers. */
export function fmod(x: Expr, y: Expr): Expr {
  const [dividend, divisor] = [decompose(x), decompose(y)];
  const times = modularProduct(divisor.significand);
  const d = dividend.exponent.sub(divisor.exponent);

  // 2ᵈ = (2^(d >> 4))¹⁶ · 2^(d & 15), where d < 256.
  let power = powerOfTwo(d.shr(4).and(15)).cast("i32");
  for (let squarings = 0; squarings < 4; squarings++) power = times(power, power);
  const residue = times(times(power, powerOfTwo(d.and(15)).cast("i32")), dividend.significand);

  const units = residue.lt(0).select(residue.add(divisor.significand), residue).cast("f32");
  const remainder = units.mul(2 ** -MANTISSA_BITS).mul(powerOfTwo(divisor.exponent.sub(EXPONENT_BIAS)));
  const isUndefined = isWithin(x, Infinity).not().or(isZero(y)).or(y.isNan());
  return isUndefined.select(Number.NaN, magnitude(x).lt(magnitude(y)).select(x, timesSignOf(remainder, x)));
}

/**
 * Multiplies modulo m < 2²⁴, giving a residue within about m/2 of 0. Floats estimate the quotient, and wrapping
 * integers subtract it exactly, as the difference is small. A second step removes what the estimate missed.
 */
function modularProduct(m: Expr): (a: Expr, b: Expr) => Expr {
  const inverse = m.cast("f32").reciprocal();
  const reduce = (exact: Expr, estimate: Expr): Expr => exact.sub(estimate.mul(inverse).round().cast("i32").mul(m));
  return (a, b) => {
    const near = reduce(a.mul(b), a.cast("f32").mul(b.cast("f32")));
    return reduce(near, near.cast("f32"));
  };
}
