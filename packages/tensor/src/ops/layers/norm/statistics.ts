import { type Expr, type Shape, sizeOf } from "@kindling/graph";
import type { Tensor } from "../../../core/tensor.ts";
import { Formula, map, times } from "../../../primitives/map.ts";
import { reduce } from "../../../primitives/reduce.ts";
import { part } from "../views.ts";

/** Neither has a gradient. Without a mean, the variance is the mean square. */
export interface Moments {
  readonly mean: Tensor | null;
  readonly variance: Tensor;
}

/**
 * The mean of any 1/16 of the values lies within 4 deviations of the mean of all. With it as the pivot, the
 * variance therefore loses at most 4 bits to cancellation, whatever the data.
 */
const SAMPLE_SHARE = 16;

const squared = new Formula((x: Expr): Expr => x.mul(x));
const difference = new Formula((x: Expr, pivot: Expr): Expr => x.sub(pivot));
const meanFrom = new Formula((sum: Expr, share: Expr, pivot: Expr): Expr => sum.fma(share, pivot));
const varianceFrom = new Formula((squares: Expr, sum: Expr, share: Expr): Expr => {
  const shift = sum.mul(share);
  return squares.mul(share).sub(shift.mul(shift)).max(0);
});

export function countOver(shape: Shape, dims: readonly number[]): number {
  return sizeOf(dims.map((dim) => shape[dim]));
}

/** One pass over `sample` for a rough mean, then one over `x` for the sums of the deviations from it. */
export function moments(x: Tensor, dims: readonly number[], sample = x): Moments & { readonly mean: Tensor } {
  const pivot = map(times, [reduce("sum", sample, dims), 1 / countOver(sample.shape, dims)]);
  const deviations = map(difference, [x, pivot]);
  const sum = reduce("sum", deviations, dims);
  const squares = reduce("sum", map(squared, [deviations]), dims);
  const share = 1 / countOver(x.shape, dims);
  return { mean: map(meanFrom, [sum, share, pivot]), variance: map(varianceFrom, [squares, sum, share]) };
}

/** A part of `x` that is large enough for `moments`, which then reads most of `x` only once. */
export function sampleOf(x: Tensor, dims: readonly number[]): Tensor {
  const dim = dims.find((candidate) => x.shape[candidate] >= SAMPLE_SHARE);
  return dim === undefined ? x : part(x, dim, 0, Math.ceil(x.shape[dim] / SAMPLE_SHARE));
}

export function meanSquare(x: Tensor, dims: readonly number[]): Moments {
  const squares = reduce("sum", map(squared, [x]), dims);
  return { mean: null, variance: map(times, [squares, 1 / countOver(x.shape, dims)]) };
}
