import { buffer, full, type Shape, scope, Tensor, tensor } from "@kindling/tensor";
import { check, checkOptions, is, show } from "@kindling/tensor/internal";
import { isShapedArray, type ShapedArray } from "../samples/sample.ts";

/**
 * Gives each column, the last dimension, a mean of 0 and a standard deviation of 1. In a field of a module, it is saved
 * and loaded with the weights. Until it is fitted, its tensors hold NaN.
 */
export interface StandardScaler {
  readonly mean: Tensor;
  /** What float32 rounds off the mean, which matters for values as large as timestamps. */
  readonly meanRemainder: Tensor;
  readonly scale: Tensor;
  /** Looks only at `rows`, so that nothing leaks from the others. NaN counts as missing. */
  fit(matrix: ShapedArray, options?: { readonly rows?: ArrayLike<number> }): void;
  /** Works in float64, and rounds only the result to float32. */
  transform(values: ShapedArray): Promise<ShapedArray>;
  transform(values: Tensor): Tensor;
  /** Back to the columns' own units: a float64 array for an array. */
  inverseTransform(values: ShapedArray): Promise<ShapedArray>;
  inverseTransform(values: Tensor): Tensor;
}

const MATRIX = is.that("a matrix, { data, shape }", (value) => isShapedArray(value) && value.shape.length === 2);
const ROWS = is.that("a list of row indices", (value) => Array.isArray(value) || ArrayBuffer.isView(value));

/** A scaler for this many columns. It is a plain object, which is what lets a module's state dict see into it. */
export function standardScaler(columns: number): StandardScaler {
  check("standardScaler", "columns", columns, is.whole(1));
  const [mean, meanRemainder, scale] = scope(() => [0, 1, 2].map(() => buffer(full([columns], Number.NaN))));

  const checkWidth = (shape: Shape): void => {
    if (shape.at(-1) !== columns) throw new RangeError(`the scaler has ${columns} columns, but got ${show(shape)}`);
  };

  const fit: StandardScaler["fit"] = (matrix, options): void => {
    checkWidth(check("fit", "matrix", matrix, MATRIX).shape);
    const { rows } = checkOptions("fit", options, { rows: is.optional(ROWS) });
    const isRow = is.whole(0, matrix.shape[0] - 1);
    const chosen = rows
      ? Array.from(rows, (row) => check("fit", "each of rows", row, isRow))
      : Array.from({ length: matrix.shape[0] }, (_, row) => row);
    const moments = Array.from({ length: columns }, (_, column) => {
      const values = chosen.map((row) => matrix.data[row * columns + column]).filter((value) => !Number.isNaN(value));
      const centre = average(values);
      if (!Number.isFinite(centre)) throw new RangeError(`fit: column ${column} has no values, or an infinite one`);
      const deviation = Math.sqrt(average(values.map((value) => (value - centre) ** 2)));
      // What rounding leaves of a constant column must not be blown up.
      return [centre, centre - Math.fround(centre), deviation > 1e-12 * Math.abs(centre) ? deviation : 1];
    });
    scope(() => {
      for (const [i, target] of [mean, meanRemainder, scale].entries()) {
        const values = moments.map((moment) => moment[i]);
        target.assign(tensor(values, { device: target.device }));
      }
    });
  };

  const onHost = async ({ data, shape }: ShapedArray, isInverse: boolean): Promise<ShapedArray> => {
    const [high, low, spread] = await Promise.all([mean.data(), meanRemainder.data(), scale.data()]);
    if (Number.isNaN(high[0])) throw new Error("the scaler is not fitted. Call fit, or load a model's weights.");
    const result = new (isInverse ? Float64Array : Float32Array)(data.length);
    for (let i = 0; i < data.length; i++) {
      const at = i % columns;
      result[i] = isInverse ? data[i] * spread[at] + low[at] + high[at] : (data[i] - high[at] - low[at]) / spread[at];
    }
    return { data: result, shape };
  };

  const convert = (isInverse: boolean): StandardScaler["transform"] =>
    ((values: Tensor | ShapedArray): Tensor | Promise<ShapedArray> => {
      checkWidth(values.shape);
      if (!(values instanceof Tensor)) return onHost(values, isInverse);
      return scope(() =>
        isInverse ? values.mul(scale).add(meanRemainder).add(mean) : values.sub(mean).sub(meanRemainder).div(scale),
      );
    }) as StandardScaler["transform"];

  return { mean, meanRemainder, scale, fit, transform: convert(false), inverseTransform: convert(true) };
}

/** Summed as distances from the first, which keeps the digits of large values. */
function average(values: readonly number[]): number {
  return values[0] + values.reduce((sum, value) => sum + (value - values[0]), 0) / values.length;
}
