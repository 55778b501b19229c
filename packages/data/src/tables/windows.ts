import { check, checkOptions, is, sizeOf } from "@kindling/tensor/internal";
import { type BuiltInDataset, fromFunction } from "../datasets/dataset.ts";
import { isArrayField, type NumberArray, type ShapedArray, withShape } from "../samples/sample.ts";

export interface WindowOptions {
  /** How many rows after each window are its target; 1 by default. */
  readonly horizon?: number;
  /** From the start of one window to that of the next; 1 by default. */
  readonly stride?: number;
  /** What to predict, with a row for each of the series; by default the series itself. */
  readonly targets?: NumberArray | ShapedArray;
}

const SERIES = is.that("a typed array or { data, shape }", isArrayField);
const OPTIONS = { horizon: is.whole(1).default(1), stride: is.whole(1).default(1), targets: is.optional(SERIES) };

/** Each run of `size` rows of a series, in order, paired with the rows that follow it. Nothing is copied. */
export function slidingWindows(
  series: NumberArray | ShapedArray,
  size: number,
  options: WindowOptions = {},
): BuiltInDataset<readonly [window: ShapedArray, target: ShapedArray]> {
  const { horizon, stride, targets = series } = checkOptions("slidingWindows", options, OPTIONS);
  check("slidingWindows", "size", size, is.whole(1));
  const [past, future] = [check("slidingWindows", "series", series, SERIES), targets].map(withShape);
  const [length] = past.shape;
  if (future.shape[0] !== length) {
    throw new RangeError(`slidingWindows: the series has ${length} rows, but the targets have ${future.shape[0]}`);
  }
  if (length < size + horizon) {
    throw new RangeError(`slidingWindows: ${length} rows are too few for a window of ${size} and ${horizon} after it`);
  }
  return fromFunction(Math.floor((length - size - horizon) / stride) + 1, (index) => [
    rowsOf(past, index * stride, size),
    rowsOf(future, index * stride + size, horizon),
  ]);
}

function rowsOf({ data, shape, dtype }: ShapedArray, start: number, count: number): ShapedArray {
  const width = sizeOf(shape.slice(1));
  return { data: data.subarray(start * width, (start + count) * width), shape: shape.with(0, count), dtype };
}
