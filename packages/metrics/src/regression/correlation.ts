import { stack, type Tensor } from "@kindling/tensor";
import { is } from "@kindling/tensor/internal";
import type { Measured, MetricDefinition, Pair } from "../core/definition.ts";
import { Metric } from "../core/metric.ts";
import { squeezed, times, total } from "../core/numbers.ts";
import { settingsOf } from "../core/options.ts";
import { stateless } from "../core/stateless.ts";
import { columns, type OutputsOption, outputsOf, type PerOutput } from "./outputs.ts";

/** The centred sums of products of two variables: xx, xy, yx and yy. */
type Products = Iterable<number>;

function correlation<Value>(
  options: unknown,
  reduction: "moments" | "cat",
  productsOf: (pairs: Float64Array, output: number, numOutputs: number) => Products,
): MetricDefinition<Value> {
  const { numOutputs } = settingsOf(options, { numOutputs: is.whole(1).default(1) });
  return {
    higherIsBetter: true,
    key: `${reduction} of pairs ${numOutputs}`,
    states: { pairs: [reduction, 2] },
    maxInputs: 2,
    measure: (preds: Tensor, target: Tensor): Measured => ({
      pairs: stack(columns(preds, target, outputsOf(preds, numOutputs)), { dim: -1 }),
    }),
    finish({ pairs }): Value {
      const values = times(numOutputs, (output) => {
        const [xx, xy, , yy] = productsOf(pairs, output, numOutputs);
        // Squares that left float32's range would otherwise pass for a correlation of 0 or 1.
        const spread = Math.sqrt(xx * yy);
        return spread > 0 && spread < Infinity ? Math.max(-1, Math.min(1, xy / spread)) : NaN;
      });
      return squeezed(values) as Value;
    },
  };
}

/** Ranks less their mean. Equal values share their mean rank. */
function centredRanks(values: Float64Array): Float64Array {
  const sorted = values.toSorted();
  const countWhile = (holds: (value: number) => boolean): number => {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (holds(sorted[middle])) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  const rank = (value: number): number =>
    (countWhile((x) => x < value) + countWhile((x) => x <= value) - sorted.length) / 2;
  return values.map((value) => (Number.isNaN(value) ? NaN : rank(value)));
}

function rankProducts(pairs: Float64Array, output: number, numOutputs: number): Products {
  const column = (side: number): Float64Array => pairs.filter((_, i) => i % (2 * numOutputs) === 2 * output + side);
  const ranks = [centredRanks(column(0)), centredRanks(column(1))];
  return ranks.flatMap((xs) => ranks.map((ys) => total(xs.map((x, i) => x * ys[i]))));
}

/** Linear correlation. NaN if either input is constant. */
export class PearsonCorrCoef<N extends number = 1> extends Metric<Pair, PerOutput<N>> {
  constructor(options?: OutputsOption<N>) {
    super("PearsonCorrCoef", () =>
      correlation(options, "moments", (moments, output) => moments.subarray(7 * output + 3)),
    );
  }
}

/** {@link PearsonCorrCoef} of one batch. */
export const pearsonCorrCoef = /* @__PURE__ */ stateless(PearsonCorrCoef);

/** The correlation of ranks. It keeps all of the data. */
export class SpearmanCorrCoef<N extends number = 1> extends Metric<Pair, PerOutput<N>> {
  constructor(options?: OutputsOption<N>) {
    super("SpearmanCorrCoef", () => correlation(options, "cat", rankProducts));
  }
}

/** {@link SpearmanCorrCoef} of one batch. */
export const spearmanCorrCoef = /* @__PURE__ */ stateless(SpearmanCorrCoef);
