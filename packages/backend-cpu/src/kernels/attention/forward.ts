import { LOWEST_FLOAT } from "@kindling/graph";
import type { Int } from "../../builder/int.ts";
import { f32v, type Vec, vec, ZERO } from "../../builder/vector.ts";
import { sweep } from "../../codegen/sweep.ts";
import { multiplyAdd } from "../../codegen/target.ts";
import { type AttentionBuilder, type Matrix, rowAt } from "./builder.ts";
import { MAX_FEATURES, TILE } from "./partition.ts";
import { Products, rowsOf, transposed } from "./products.ts";
import { forEachTile } from "./tiles.ts";

/** An online softmax: each query's sums are relative to its largest logit so far, and shrink when that grows. */
export function forward(kernel: AttentionBuilder): void {
  const { fn, target } = kernel;
  const products = new Products(kernel);
  const [maxima, totals] = [products.reserve(4 * TILE.queries), products.reserve(4 * TILE.queries)];
  const load = (list: Int, column: Int): Vec => fn.let(vec.load(list.add(column.shl(2))));
  const store = (list: Int, column: Int, value: Vec): void => fn.do(vec.store(list.add(column.shl(2)), value));

  kernel.forEachUnit((unit) => {
    const { loads, stores, queries } = unit;
    const features = loads.value.columns;
    const packedQueries = products.pack(rowsOf(loads.query, queries), MAX_FEATURES);
    const [scores, sums] = [products.panels(TILE.keys, TILE.keys), products.panels(features, MAX_FEATURES)];
    fn.for(0, queries.count, fn.lanes, (column) => {
      store(maxima, column, kernel.float(LOWEST_FLOAT));
      store(totals, column, ZERO);
      products.update(sums, column, features, () => ZERO);
    });

    forEachTile(kernel, products, unit, queries, ({ keys, forEachVector }) => {
      products.multiply(scores, rowsOf(loads.key, keys), packedQueries, queries.count);
      forEachVector(({ column, logit, dropout }) => {
        const before = load(maxima, column);
        const max = fn.variable(before);
        products.update(scores, column, keys.count, (score, row) => {
          const value = logit(score, row);
          max.set(f32v.pmax(max, value));
          return value;
        });
        const total = fn.variable(ZERO);
        products.update(scores, column, keys.count, (value, row) => {
          const weight = kernel.weight(value, max);
          total.set(f32v.add(total, weight));
          return dropout ? f32v.mul(weight, dropout(row)) : weight;
        });
        const decay = kernel.weight(before, max);
        products.update(sums, column, features, (sum) => f32v.mul(sum, decay));
        store(totals, column, multiplyAdd(target, load(totals, column), decay, total));
        store(maxima, column, max);
      });
      products.multiply(sums, transposed(rowsOf(loads.value, keys)), scores, queries.count, true);
    });

    fn.for(0, queries.count, fn.lanes, (column) => {
      const inverse = kernel.inverse(load(totals, column));
      store(totals, column, inverse);
      products.update(sums, column, features, (sum) => f32v.mul(sum, inverse));
    });
    products.storeTransposed(stores.result as Matrix, queries, sums);
    for (const [row, list] of stores.statistics ? [maxima, totals].entries() : []) {
      const to = fn.let(rowAt(stores.statistics as Matrix, row).add(queries.start.shl(2)));
      sweep(fn, { start: 0, end: queries.count }, 1, (packet) => packet.store(to, packet.load(list)));
    }
  });
}
