import { Expr } from "../ir/expr.ts";
import { decompose, EXPONENT_BIAS, isWithin, powerOfTwo } from "./float-bits.ts";

/** The first 224 bits after the binary point of 2⁻²³ / 2π. */
const TURNS_PER_UNIT = [0x51, 0x7cc1b727, 0x220a94fe, 0x13abe8fa, 0x9a6ee06d, 0xb14acc9e, 0x21c820ff];

/**
 * A finite |x| as `quadrant · π/2 + r` plus whole turns, with |r| < 1 and accurate for every float.
 *
 * This is Payne and Hanek's method: |x| is an integer times a power of two, so its fraction of a turn is that integer
 * times a shifted 1/2π, in fixed point. Wrapping drops the whole turns, and no shader compiler can reorder it wrongly.
 */
export function reduceAngle(x: Expr): { quadrant: Expr; r: Expr } {
  const { significand, exponent } = decompose(x);
  const [first, second, third] = shiftedTurnsPerUnit(exponent.sub(EXPONENT_BIAS));
  // The fraction of a turn in units of 2⁻³², then what is left over 2⁻²⁴ turns in units of 2⁻⁵⁶.
  const coarse = fractionOfProduct(significand, first, second);
  const fine = fractionOfProduct(significand, funnel(first, second, 24), funnel(second, third, 24));
  const steps = coarse.sub(fine.shr(24)).add(128).shr(8);

  const quadrant = steps.add(2 ** 21).shr(22);
  const stepsPastQuadrant = steps.sub(quadrant.shl(22)).cast("f32");
  const rest = fine.cast("f32").fma(2 ** -32, stepsPastQuadrant);
  const isSmall = isWithin(x, 1);
  return { quadrant: isSmall.select(0, quadrant), r: isSmall.select(x.abs(), rest.mul(2 * Math.PI * 2 ** -24)) };
}

/** The fraction of `factor · 0.[high][low]` in units of 2⁻³², off by at most 2, for a factor of 24 bits. */
function fractionOfProduct(factor: Expr, high: Expr, low: Expr): Expr {
  const carry = factor.cast("f32").mul(low.ushr(8).cast("f32"));
  return factor.mul(high).add(carry.mul(2 ** -24).cast("i32"));
}

/** Three words of the constant from bit `shift` (0 to 127) on, with 80 bits valid. The IR has no variable shift. */
function shiftedTurnsPerUnit(shift: Expr): Expr[] {
  const has = (bit: number): Expr => shift.and(bit).eq(bit);
  const all = TURNS_PER_UNIT.map((word) => Expr.constant(word, "i32"));
  const five = all.slice(2).map((later, i) => has(64).select(later, all[i]));
  const four = five.slice(1).map((later, i) => has(32).select(later, five[i]));
  const three = four.slice(1).map((later, i) => has(16).select(funnel(four[i], later, 16), four[i]));
  const factor = powerOfTwo(shift.and(15)).cast("i32");
  return three.map((word, i) => {
    const incoming = three[i + 1]?.ushr(16).mul(factor).ushr(16);
    return incoming ? word.mul(factor).or(incoming) : word.mul(factor);
  });
}

/** The word that starts `bits` into two words. */
function funnel(high: Expr, low: Expr, bits: number): Expr {
  return high.shl(bits).or(low.ushr(32 - bits));
}
