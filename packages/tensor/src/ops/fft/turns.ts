import type { Expr, Positions, Shape } from "@kindling/graph";
import type { Device } from "../../core/devices.ts";
import type { Tensor } from "../../core/tensor.ts";
import { coordinate, Formula, map, structural } from "../../primitives/map.ts";
import { part } from "../layers/views.ts";
import { flipped } from "../shape/rearrange.ts";

/** The complex numbers `scale * exp(2πi * first * second / period)`. */
export interface Turns {
  readonly first: Positions;
  readonly second: Positions;
  readonly period: number;
  readonly scale?: number;
}

/** Whole quarter turns come off in integers, which may wrap, so the angle is small and exact whatever the length. */
const cosine = new Formula((first: Expr, second: Expr, period: Expr, lead: Expr, scale: Expr): Expr => {
  const turns = first.cast("f32").mul(second.cast("f32")).div(period.cast("f32"));
  const quarters = turns.mul(4).round().cast("i32");
  const rest = first.mul(second).shl(2).sub(quarters.mul(period));
  const angle = rest
    .cast("f32")
    .div(period.cast("f32"))
    .mul(Math.PI / 2);
  const quadrant = quarters.add(lead);
  const value = quadrant.and(1).eq(0).select(angle.cos(), angle.sin());
  return value.mul(quadrant.add(1).and(2).eq(0).select(scale, scale.neg()));
});

/**
 * A table of real and imaginary parts along dimension `to` of `shape`. With a dimension `from` for the parts of a
 * factor, each number is the 2 by 2 matrix that multiplies by it.
 */
export function turnsTable(turns: Turns, shape: Shape, device: Device, to: number, from?: number): Tensor {
  const { first, second, period, scale = 1 } = turns;
  const lead = { shape, strides: shape.map((_, dim) => (dim === to ? -1 : Number(dim === from))), offset: 0 };
  return map(cosine, [first, second, structural(period), lead, scale], { device });
}

const partOfProduct = new Formula(
  (own: Expr, other: Expr, real: Expr, imaginary: Expr, sign: Expr): Expr =>
    other.mul(sign.cast("f32")).fma(imaginary, own.mul(real)),
);

/** The product of complex numbers whose parts lie along `dim`, counted from the end. `a` may be real, with one part. */
export function complexProduct(a: Tensor, b: Tensor, dim: number): Tensor {
  if (a.size(dim) === 1) return a.mul(b);
  const [real, imaginary] = [0, 1].map((i) => part(b, b.ndim + dim, i, 1));
  return map(partOfProduct, [
    a,
    flipped([a], [a.ndim + dim]),
    real,
    imaginary,
    coordinate(a.shape, a.ndim + dim, 2, -1),
  ]);
}
