import type { Expr } from "@kindling/graph";
import type { Tensor } from "../../../core/tensor.ts";
import { orderOf } from "../../../primitives/copy.ts";
import { along, coordinate, dataNumber, Formula, map, structural } from "../../../primitives/map.ts";
import { gathered, inGroupsOf, part } from "../views.ts";
import { FIRST_SPATIAL, reachOf, type Sliding } from "./sliding.ts";

/** A range of positions along a spatial dimension, which may stick out at either end. */
export interface Extent {
  readonly start: number;
  readonly length: number;
}

const readOrFill = new Formula((source: Expr, fill: Expr, ...rest: Expr[]): Expr => {
  const dims = inGroupsOf(3, rest).map(([position, last, stride]) => {
    const clamped = position.max(0).min(last);
    return { inside: clamped.eq(position), offset: clamped.mul(stride) };
  });
  const inside = dims.map((dim) => dim.inside).reduce((a, b) => a.and(b));
  return inside.select(source.gather(dims.map((dim) => dim.offset).reduce((a, b) => a.add(b))), fill);
});

/** The positions that the windows touch. */
export function extentOf(sliding: Sliding): Extent {
  return { start: -sliding.padding, length: reachOf(sliding) };
}

function sticksOut({ start, length }: Extent, size: number): boolean {
  return start < 0 || start + length > size;
}

/** The given extents of the source, with `fill` outside it: a view if none sticks out, else a copy in `order`. */
export function padded(source: Tensor, extents: readonly Extent[], fill: number, order?: readonly number[]): Tensor {
  const shape = [...source.shape.slice(0, FIRST_SPATIAL), ...extents.map(({ length }) => length)];
  const dims: number[] = [];
  let cropped = source;
  extents.forEach((extent, i) => {
    const dim = FIRST_SPATIAL + i;
    if (sticksOut(extent, source.shape[dim])) dims.push(dim);
    else if (extent.length < source.shape[dim]) cropped = part(cropped, dim, extent.start, extent.length);
  });
  if (dims.length === 0) return cropped;

  const [first, ...strides] = along(cropped, dims);
  const positions = gathered(dims, (dim, i) => [
    coordinate(shape, dim, 1, extents[dim - FIRST_SPATIAL].start),
    structural(source.shape[dim] - 1),
    strides[i],
  ]);
  const operands = [first, dataNumber(fill, source.dtype), ...positions];
  return map(readOrFill, operands, { shape, order: order ?? orderOf(source) });
}
