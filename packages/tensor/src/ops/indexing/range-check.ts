import { broadcastStrides, denseStrides, type Expr, sameNumbers } from "@kindling/graph";
import { opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { rowMajorOrder, viewOf } from "../../primitives/copy.ts";
import { Formula, map, structural } from "../../primitives/map.ts";

/** Which indices an op accepts, and what it says of the others. */
export interface IndexRule {
  readonly formula: Formula;
  /** Completes "no index is valid for". */
  readonly subject: (size: number) => string;
}

/** With `wraps`, a negative index counts from the end. */
/* @__NO_SIDE_EFFECTS__ */
function indexRule(subject: (size: number) => string, wraps = false): IndexRule {
  const message = (index: number, size: number): string => outOfRange(index, size, subject(size), wraps);
  const formula = new Formula((index: Expr, size: Expr): Expr => {
    const valid = index.guard(index.ge(wraps ? size.neg() : 0).and(index.lt(size)), message, size);
    return wraps ? valid.lt(0).select(valid.add(size), valid) : valid;
  });
  return { formula, subject };
}

const dimension = (size: number): string => `a dimension of size ${size}`;

export const FROM_ZERO = indexRule(dimension);
export const FROM_EITHER_END = indexRule(dimension, true);
export const TABLE_ROW = indexRule((size) => `a table of ${size} rows`);
export const CLASS = indexRule((size) => `${size} classes`);

export function outOfRange(index: number, size: number, subject: string, wraps: boolean): string {
  const expected = size === 0 ? "" : ` (expected ${wraps ? -size : 0} to ${size - 1})`;
  return `index ${index} is out of range for ${subject}${expected}`;
}

/** The indices as int32 from 0 to `size - 1`, checked on the device. What an expanded view repeats is checked once. */
export function checkedIndex(index: Tensor, size: number, { formula, subject }: IndexRule): Tensor {
  if (size === 0 && index.numel() > 0) throw opError(`no index is valid for ${subject(size)}`, RangeError);
  const { shape, strides, offset } = index.view;
  const distinct = shape.map((length, dim) => (strides[dim] === 0 ? Math.min(length, 1) : length));
  const repeats = !sameNumbers(distinct, shape);
  const source = repeats ? viewOf(index, { shape: distinct, strides, offset }) : index;
  const checked = map(formula, [source, structural(size)], { order: rowMajorOrder(shape) });
  if (!repeats) return checked;
  const dense = { shape: distinct, strides: denseStrides(distinct), offset: 0 };
  return viewOf(checked, { shape, strides: broadcastStrides(dense, shape), offset: 0 });
}
