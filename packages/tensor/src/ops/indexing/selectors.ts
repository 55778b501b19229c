import type { Expr, Shape } from "@kindling/graph";
import { sizeOf } from "@kindling/graph";
import { formatShape, opError } from "../../core/errors.ts";
import { Tensor } from "../../core/tensor.ts";
import { Formula, map, structural } from "../../primitives/map.ts";
import { nestedRegion, newDimRegion, positionRegion, type Region } from "../shape/layouts.ts";
import { partOf } from "../shape/parts.ts";
import { inShape, permuted } from "../shape/rearrange.ts";
import { checkedIndex, FROM_EITHER_END } from "./range-check.ts";
import { type Range, rangeRegion, resolvePosition } from "./ranges.ts";
import { slicesAt } from "./take.ts";

/** What to take of one or more dimensions. See `at`. */
export type Selector = number | Range | Tensor | null | ":" | "..." | "newaxis";

/** A tensor of indices along one dimension. */
interface Lookup {
  readonly dim: number;
  readonly index: Tensor;
}

const rowMajorPosition = new Formula((outer: Expr, size: Expr, inner: Expr): Expr => outer.mul(size).add(inner));

export function isMask(selector: unknown): selector is Tensor {
  return selector instanceof Tensor && selector.dtype === "bool";
}

/** For each selector, the first of the input's dimensions that it applies to; then where the last one ends. */
export function startingDims(shape: Shape, selectors: readonly Selector[]): number[] {
  if (selectors.indexOf("...") !== selectors.lastIndexOf("...")) throw opError('only one "..." is allowed');
  const named = selectors.reduce<number>((sum, selector) => sum + dimsTakenBy(selector), 0);
  if (named > shape.length) {
    throw opError(`${named} dimensions are indexed, but shape ${formatShape(shape)} has ${shape.length}`, RangeError);
  }
  const dims = [0];
  selectors.forEach((selector, i) => {
    dims.push(dims[i] + (selector === "..." ? shape.length - named : dimsTakenBy(selector)));
  });
  return dims;
}

function dimsTakenBy(selector: Selector): number {
  if (selector === "..." || selector === "newaxis") return 0;
  return isMask(selector) ? selector.ndim : 1;
}

/** Applies selectors that hold no mask: first those that make a view, then all the index tensors together. */
export function applySelectors(x: Tensor, selectors: readonly Selector[]): Tensor {
  const starts = startingDims(x.shape, selectors);
  const regions: Region[] = [];
  const lookups: Lookup[] = [];
  let dim = 0;
  selectors.forEach((selector, i) => {
    if (typeof selector === "number") regions.push(positionRegion(dim, resolvePosition(selector, x.shape, starts[i])));
    else if (selector instanceof Tensor) lookups.push({ dim: dim++, index: selector });
    else if (selector === "newaxis") regions.push(newDimRegion(dim++));
    else if (typeof selector === "object" && selector) regions.push(rangeRegion(dim++, x.shape[starts[i]], selector));
    else dim += starts[i + 1] - starts[i];
  });
  if (lookups.length === 0) return partOf(x, nestedRegion(regions));
  return lookUp(regions.length > 0 ? partOf(x, nestedRegion(regions)) : x, lookups);
}

/** Merges the indexed dimensions into one, and takes slices along it. */
function lookUp(x: Tensor, lookups: readonly Lookup[]): Tensor {
  for (const { index } of lookups) assertIndexTensor(index);
  const checked = lookups.map(({ dim, index }) => checkedIndex(index, x.shape[dim], FROM_EITHER_END));
  const dims = lookups.map(({ dim }) => dim);
  const position = checked.reduce((outer, inner, i) =>
    map(rowMajorPosition, [outer, structural(x.shape[dims[i]]), inner]),
  );

  const others = x.shape.map((_, dim) => dim).filter((dim) => !dims.includes(dim));
  const place = placeAmong(others, lookups);
  const order = others.toSpliced(place, 0, ...dims);
  const grouped = order.every((dim, i) => dim === i) ? x : permuted([x], order);
  const merged = grouped.shape.toSpliced(place, dims.length, sizeOf(dims.map((dim) => x.shape[dim])));
  return slicesAt(inShape(grouped, merged), place, position);
}

/** The indices' dimensions stay where they were if nothing lies between them, and otherwise go first. */
function placeAmong(others: readonly number[], lookups: readonly Lookup[]): number {
  // As in PyTorch, an index of 0 dimensions counts as a number.
  const places = lookups.flatMap(({ dim, index }) =>
    index.ndim > 0 ? others.filter((other) => other < dim).length : [],
  );
  return places.length > 0 && places[0] === places.at(-1) ? places[0] : 0;
}

/** PyTorch reads uint8 here as a mask, so taking it as positions would be silently different. */
function assertIndexTensor({ dtype }: Tensor): void {
  if (dtype === "int32") return;
  throw opError(`a tensor used as an index must be int32 or bool, not ${dtype}. Convert it with to().`, TypeError);
}
