import { Expr } from "../ir/expr.ts";
import { hasMinusSign, isWithin, magnitude, polynomial, timesSignOf } from "./float-bits.ts";
import { reduceAngle } from "./reduce-angle.ts";

// Each in powers of x², for |x| ≤ 1.
const SIN_OVER_X = [1, -0.16666667, 0.008333354, -0.00019842395, 2.726398e-6];
const COS = [1, -0.49999997, 0.041666415, -0.001388211, 2.4071975e-5];
const ATAN_OVER_X = [
  1, -0.33333153, 0.19993769, -0.14211023, 0.106658794, -0.07551948, 0.043208692, -0.01636595, 0.0029201885,
];

export function sin(x: Expr): Expr {
  const { quadrant, r } = reduceAngle(x);
  return ifFinite(x, timesSignOf(sinInQuadrant(quadrant, r), x));
}

export function cos(x: Expr): Expr {
  const { quadrant, r } = reduceAngle(x);
  return ifFinite(x, sinInQuadrant(quadrant.add(1), r));
}

export function tan(x: Expr): Expr {
  const { quadrant, r } = reduceAngle(x);
  const ratio = sinInQuadrant(quadrant, r).div(sinInQuadrant(quadrant.add(1), r));
  return ifFinite(x, timesSignOf(ratio, x));
}

export function atan(x: Expr): Expr {
  return atan2(x, Expr.constant(1));
}

/** Finds the angle within the first octant, then mirrors it into place. */
export function atan2(y: Expr, x: Expr): Expr {
  const [across, up] = [magnitude(x), magnitude(y)];
  const [shorter, longer] = [across.min(up), across.max(up)];
  // Two zeros lie along the axis, and two infinities on the diagonal.
  const slope = shorter.eq(0).select(0, shorter.eq(longer).select(1, shorter.bitcast().div(longer.bitcast())));
  const inOctant = slope.mul(polynomial(slope.mul(slope), ATAN_OVER_X));
  const inQuadrant = up.gt(across).select(Expr.constant(Math.PI / 2).sub(inOctant), inOctant);
  const inHalf = hasMinusSign(x).select(Expr.constant(Math.PI).sub(inQuadrant), inQuadrant);
  return x.isNan().or(y.isNan()).select(Number.NaN, timesSignOf(inHalf, y));
}

/** sin(quadrant · π/2 + r). */
function sinInQuadrant(quadrant: Expr, r: Expr): Expr {
  const square = r.mul(r);
  const isEven = quadrant.and(1).eq(0);
  const value = isEven.select(r.mul(polynomial(square, SIN_OVER_X)), polynomial(square, COS));
  return timesSignOf(value, quadrant.shl(30).bitcast());
}

function ifFinite(x: Expr, value: Expr): Expr {
  return isWithin(x, Infinity).select(value, Number.NaN);
}
