import type { Expr } from "@kindling/graph";
import { differentiable } from "../../../autograd/differentiable.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { tensor } from "../../../host/upload.ts";
import { orderOf } from "../../../primitives/copy.ts";
import { along, Formula, map } from "../../../primitives/map.ts";
import { reduce } from "../../../primitives/reduce.ts";
import { type Axis, axesOf, dimsFrom, inGroupsOf, strided, UNIT, withoutLast } from "../views.ts";
import { MAX_UNROLLED_TAPS } from "../windows/sliding.ts";

export interface Term {
  readonly index: number;
  readonly weight: number;
}

/** A sparse matrix that acts along `dim`: each output position is a weighted sum of a few input positions. */
export interface Resampling {
  readonly dim: number;
  readonly inputSize: number;
  readonly rows: readonly (readonly Term[])[];
}

/** Short rows are filled up with weights of zero, which must not turn an infinity into NaN. */
const weightedSum = new Formula(
  (source: Expr, stride: Expr, ...terms: Expr[]): Expr =>
    inGroupsOf(2, terms)
      .map(([index, weight]) => weight.eq(0).select(0, source.gather(index.mul(stride)).mul(weight)))
      .reduce((a, b) => a.add(b)),
);

export const resample: (inputs: [Tensor], resampling: Resampling) => Tensor = differentiable<[Tensor], Resampling>({
  name: "resample",
  forward: ([input], { dim, rows }) => {
    const width = rows.reduce((most, row) => Math.max(most, row.length), 1);
    const tables = upload(rows, width, input);
    const byRow = input.shape.map((_, d): Axis => (d === dim ? [rows.length, width] : UNIT));
    const order = orderOf(input);
    if (width <= MAX_UNROLLED_TAPS) {
      const terms = dimsFrom(0, width).flatMap((column) => tables.map((table) => strided(table, byRow, column)));
      return map(weightedSum, [...along(input, [dim]), ...terms], { order });
    }
    const source = along(strided(input, [...axesOf(input), UNIT]), [dim]);
    const columns = tables.map((table) => strided(table, [...byRow, [width, 1]]));
    const terms = map(weightedSum, [...source, ...columns], { order: order.toSpliced(-1, 0, input.ndim) });
    return withoutLast(reduce("sum", terms, [input.ndim]), 1);
  },
  backward: (grad, { attributes }) => [resample([grad], transposed(attributes))],
});

/** The indices and the weights, `width` of each for a row. */
function upload(rows: Resampling["rows"], width: number, { device }: Tensor): Tensor[] {
  const indices = new Int32Array(rows.length * width);
  const weights = new Float32Array(indices.length);
  rows.forEach((row, i) => {
    row.forEach(({ index, weight }, column) => {
      indices[i * width + column] = index;
      weights[i * width + column] = weight;
    });
  });
  return [tensor(indices, { dtype: "int32", device }), tensor(weights, { device })];
}

function transposed({ dim, inputSize, rows }: Resampling): Resampling {
  const columns = Array.from({ length: inputSize }, (): Term[] => []);
  rows.forEach((row, i) => {
    for (const { index, weight } of row) columns[index].push({ index: i, weight });
  });
  return { dim, inputSize: rows.length, rows: columns };
}
