import type { Expr } from "../ir/expr.ts";
import { bitsOf, isWithin, polynomial, timesSignOf } from "./float-bits.ts";

// Both functions are u / √(1 + u²) of an odd polynomial u. That damps the polynomial's error as u grows, so one short
// formula keeps its relative accuracy from 0 to where the result rounds to 1.

/** u / x in powers of x². Here u is near sinh x. */
const TANH = [1, 0.16666663, 0.008333437, 0.00019834324, 2.7727008e-6, 2.335912e-8, 2.2761852e-10];

const ERF = [
  2 / Math.sqrt(Math.PI),
  0.34221905,
  0.08048502,
  0.012578019,
  0.0014732959,
  8.608136e-5,
  2.7180873e-5,
  -1.8747958e-6,
  2.3345737e-7,
];

export function tanh(x: Expr): Expr {
  return saturating(x, TANH, 9.02);
}

export function erf(x: Expr): Expr {
  return saturating(x, ERF, 3.92);
}

function saturating(x: Expr, coefficients: readonly number[], reachesOneAt: number): Expr {
  const u = x.abs().mul(polynomial(x.mul(x), coefficients));
  const ratio = u.div(u.fma(u, 1).sqrt());
  // A GPU's approximate root and quotient could pass 1.
  const capped = ratio.bitcast().min(bitsOf(1)).bitcast();
  return x.isNan().select(x, timesSignOf(isWithin(x, reachesOneAt).select(capped, 1), x));
}
