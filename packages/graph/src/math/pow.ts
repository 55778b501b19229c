import type { Expr } from "../ir/expr.ts";
import { expNearZero } from "./exp.ts";
import {
  bitsOf,
  halves,
  hasMinusSign,
  isInfinite,
  isWithin,
  isZero,
  magnitude,
  polynomial,
  powerOfTwo,
  timesSignOf,
} from "./float-bits.ts";
import { reduceForLog } from "./log.ts";

/** (atanh s - s) / s³ in powers of s², for |s| ≤ 0.172. */
const ATANH_TAIL = [0.33333388, 0.19988789, 0.14935535];

/** 2 / ln 2, and its first 12 bits. */
const TWO_LOG2E = 2 * Math.LOG2E;
const TWO_LOG2E_HIGH = Math.floor(TWO_LOG2E * 1024) / 1024;

/** With C's special cases. */
export function pow(x: Expr, y: Expr): Expr {
  const size = powOfPositive(x.abs(), y);
  const isOdd = isWhole(y).and(isWhole(y.mul(0.5)).not());
  const isImaginary = hasMinusSign(x).and(isZeroOrInfinite(x).or(isWhole(y)).not());
  const isUndefined = isImaginary.or(x.isNan()).or(y.isNan());
  const isOne = isZero(y).or(x.bitcast().eq(bitsOf(1)));
  return isOne.select(1, isUndefined.select(Number.NaN, isOdd.select(timesSignOf(size, x), size)));
}

/** 2^(y · log₂ x), but exact for the powers and roots that people check by eye. */
function powOfPositive(x: Expr, y: Expr): Expr {
  const [logHigh, logLow] = preciseLog2(x);
  const [yHigh, yLow] = halves(y);
  const exponent = yHigh.mul(logHigh);
  const general = exp2(exponent, yLow.fma(logHigh, y.mul(logLow)));

  // 3¹⁵ is the last power of an odd number that a float holds, and powers of 2 are exact anyway.
  const multiplies = isWhole(y).and(isWithin(y, 16)).and(isWithin(exponent, 125));
  const isRoot = y.eq(0.5).and(isWithin(exponent, 63));
  const finite = multiplies.select(smallPower(multiplies.select(x, 1), y), isRoot.select(x.sqrt(), general));

  const grows = magnitude(x).gt(bitsOf(1)).xor(hasMinusSign(y));
  const isExtreme = isZeroOrInfinite(x).or(isWithin(exponent, 160).not());
  const isOne = magnitude(x).eq(bitsOf(1));
  return isOne.select(1, isExtreme.select(grows.select(Infinity, 0), finite));
}

/** log₂ x as 12 bits and a remainder, together good to 2⁻²⁸, since y magnifies its error up to 128 times. */
function preciseLog2(x: Expr): [high: Expr, low: Expr] {
  // ln(1 + f) = 2 · atanh s, with s = f / (2 + f).
  const { k, f } = reduceForLog(x);
  const s = f.div(f.add(2));
  const [[sHigh], [fHigh, fLow]] = [halves(s), halves(f)];
  const residual = sHigh.neg().fma(fLow, sHigh.neg().fma(fHigh, sHigh.fma(-2, f)));
  const square = s.mul(s);
  const atanhLow = s.mul(square).fma(polynomial(square, ATANH_TAIL), residual.div(f.add(2)));

  const head = sHigh.mul(TWO_LOG2E_HIGH);
  const tail = atanhLow.fma(TWO_LOG2E, sHigh.mul(TWO_LOG2E - TWO_LOG2E_HIGH));
  const [high] = halves(k.add(head).add(tail));
  return [high, k.sub(high).add(head).add(tail)];
}

/** 2^(high + low), scaled in two steps so that it overflows and underflows as a product does. */
function exp2(high: Expr, low: Expr): Expr {
  const whole = high.add(low).round();
  const fraction = expNearZero(high.sub(whole).add(low).mul(Math.LN2));
  const n = whole.cast("i32");
  return fraction.mul(powerOfTwo(n.shr(1))).mul(powerOfTwo(n.sub(n.shr(1))));
}

/** xʸ by squaring, for a whole |y| < 16. */
function smallPower(x: Expr, y: Expr): Expr {
  const count = y.abs().cast("i32");
  const factors = [8, 4, 2, 1].map((bit) => count.and(bit).eq(0).select(1, x));
  const power = factors.reduce((soFar, factor) => soFar.mul(soFar).mul(factor));
  return hasMinusSign(y).select(power.reciprocal(), power);
}

function isWhole(x: Expr): Expr {
  return x.trunc().bitcast().eq(x.bitcast());
}

function isZeroOrInfinite(x: Expr): Expr {
  return isZero(x).or(isInfinite(x));
}
