import type { Expr } from "@kindling/graph";
import { differentiable } from "../../../autograd/differentiable.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { tensor } from "../../../host/upload.ts";
import { orderOf } from "../../../primitives/copy.ts";
import { along, coordinate, Formula, map, structural } from "../../../primitives/map.ts";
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

/**
 * The same matrix as a band: row `i` has `width` neighbouring terms, from `starts[i]`. If the starts lie on a line, a
 * kernel finds them from its coordinates, and so can be proved to stay inside its input, as machine code must.
 */
interface Band {
  readonly starts: readonly number[];
  readonly width: number;
  /** Row `i` starts at `(first + i * rise) / run`, rounded down. */
  readonly line?: { readonly first: number; readonly rise: number; readonly run: number };
}

/** Short rows are filled up with weights of zero, which must not turn an infinity into NaN. */
const weightedSum = new Formula(
  (source: Expr, stride: Expr, position: Expr, run: Expr, lastStart: Expr, ...terms: Expr[]): Expr => {
    const start = position.div(run).max(0).min(lastStart);
    return inGroupsOf(2, terms)
      .map(([column, weight]) => weight.eq(0).select(0, source.gather(start.add(column).mul(stride)).mul(weight)))
      .reduce((a, b) => a.add(b));
  },
);

export const resample: (inputs: [Tensor], resampling: Resampling) => Tensor = differentiable<[Tensor], Resampling>({
  name: "resample",
  forward: ([input], resampling) => {
    const { dim, inputSize, rows } = resampling;
    const { starts, width, line } = narrowestBand(resampling);
    const { device, ndim } = input;
    const isSmall = width <= MAX_UNROLLED_TAPS;
    const source = isSmall ? input : strided(input, [...axesOf(input), UNIT]);
    const shape = source.shape.with(dim, rows.length);
    const byRow = (step: number): Axis[] => shape.map((_, d): Axis => (d === dim ? [rows.length, step] : UNIT));

    const weights = new Float32Array(rows.length * width);
    rows.forEach((row, i) => {
      const start = Math.min(starts[i], inputSize - width);
      for (const { index, weight } of row) weights[i * width + index - start] += weight;
    });
    const table = tensor(weights, { device });
    const position = line
      ? coordinate(shape, dim, line.rise, line.first)
      : strided(tensor(Int32Array.from(starts), { dtype: "int32", device }), byRow(1));
    const operands = [...along(source, [dim]), position, structural(line?.run ?? 1), structural(inputSize - width)];
    const order = orderOf(input);
    if (isSmall) {
      const terms = dimsFrom(0, width).flatMap((column) => [structural(column), strided(table, byRow(width), column)]);
      return map(weightedSum, [...operands, ...terms], { order });
    }
    const columns = [coordinate([width], 0), strided(table, byRow(width).with(ndim, [width, 1]))];
    const terms = map(weightedSum, [...operands, ...columns], { order: order.toSpliced(-1, 0, ndim) });
    return withoutLast(reduce("sum", terms, [ndim]), 1);
  },
  backward: (grad, { attributes }) => [resample([grad], transposed(attributes))],
});

/** A resize lines up either the edges of its two sides or their end points. Failing both, the starts are listed. */
function narrowestBand({ inputSize, rows }: Resampling): Band {
  const firsts = rows.map((row) => row.reduce((least, { index }) => Math.min(least, index), inputSize));
  const lasts = rows.map((row) => row.reduce((most, { index }) => Math.max(most, index), 0));
  const bandFrom = (starts: number[], line?: Band["line"]): Band => {
    return { starts, line, width: starts.reduce((most, start, i) => Math.max(most, lasts[i] - start + 1), 1) };
  };
  const fitsInt32 = (inputSize + 1) * rows.length < 2 ** 31;
  const lines = (fitsInt32 ? [0, 1] : []).map((less) => {
    const [rise, run] = [inputSize - less, Math.max(rows.length - less, 1)];
    const first = firsts.reduce((least, index, i) => Math.min(least, (index + 1) * run - 1 - i * rise), Infinity);
    const starts = rows.map((_, i) => Math.max(0, Math.floor((first + i * rise) / run)));
    return bandFrom(starts, { first, rise, run });
  });
  return [...lines, bandFrom(firsts)].reduce((best, band) => (band.width < best.width ? band : best));
}

function transposed({ dim, inputSize, rows }: Resampling): Resampling {
  const columns = Array.from({ length: inputSize }, (): Term[] => []);
  rows.forEach((row, i) => {
    for (const { index, weight } of row) columns[index].push({ index: i, weight });
  });
  return { dim, inputSize: rows.length, rows: columns };
}
