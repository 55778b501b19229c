import { Expr } from "@kindling/graph";
import { randomBits, unitFloat } from "../../random/generator.ts";

/** A draw for one position under one key. */
type Draw = readonly [position: Expr, key0: Expr, key1: Expr];

const SIGN_BIT = -(2 ** 31);
const LARGEST_BELOW_ONE = 1 - 2 ** -24;

/** A float in [0, 1). */
export function uniform(...draw: Draw): Expr {
  return unitFloat(randomBits(...draw));
}

/** A positive, finite float from the exponential distribution, finest near 0. */
export function exponential(...draw: Draw): Expr {
  const u = openUnit(randomBits(...draw));
  return u.neg().log1p().neg();
}

/** A standard normal float, by the Box-Muller transform. */
export function normal(...draw: Draw): Expr {
  const u = openUnit(randomBits(...draw));
  const radius = u.log().abs().mul(2).sqrt();
  const angle = unitFloat(moreBits(...draw)).fma(Math.PI, -Math.PI / 2);
  return radius.mul(nearSine(angle));
}

/** An integer below the unsigned `limit`: 64 random bits as a fraction of it, so any bias is under 2⁻³². */
export function integerBelow(limit: Expr, ...draw: Draw): Expr {
  const high = randomBits(...draw);
  const fraction = high.mul(limit);
  const sum = fraction.add(highProduct(moreBits(...draw), limit));
  const carry = sum.xor(SIGN_BIT).lt(fraction.xor(SIGN_BIT));
  return highProduct(high, limit).add(carry.cast("i32"));
}

/** 32 bits that are independent of the draw's first. */
function moreBits(...[position, key0, key1]: Draw): Expr {
  return randomBits(position, key1.not(), key0);
}

/** A float in (0, 1) that uses 31 bits near 0, for long tails. */
function openUnit(bits: Expr): Expr {
  const u = bits.ushr(1).cast("f32");
  return u.fma(2 ** -31, 2 ** -32).min(LARGEST_BELOW_ONE);
}

/** sin x for |x| ≤ π/2, by its series. It saves the range reduction, which is most of the cost of `sin`. */
function nearSine(x: Expr): Expr {
  const square = x.mul(x);
  let series = Expr.constant(1);
  for (let n = 10; n > 0; n -= 2) series = square.mul(-1 / (n * (n + 1))).fma(series, 1);
  return x.mul(series);
}

/** The upper 32 bits of an unsigned product, from 16-bit halves. */
function highProduct(a: Expr, b: Expr): Expr {
  const [aLow, aHigh, bLow, bHigh] = [a.and(0xffff), a.ushr(16), b.and(0xffff), b.ushr(16)];
  const first = aHigh.mul(bLow).add(aLow.mul(bLow).ushr(16));
  const second = aLow.mul(bHigh).add(first.and(0xffff));
  return aHigh.mul(bHigh).add(first.ushr(16)).add(second.ushr(16));
}
