import { f32v, vec, ZERO } from "../../builder/vector.ts";
import { sweep } from "../../codegen/sweep.ts";
import { type AttentionBuilder, type Matrix, rowAt, type Span, type Unit } from "./builder.ts";
import { MAX_FEATURES, TILE } from "./partition.ts";
import { type Panels, Products, rowsOf, transposed, within } from "./products.ts";
import { forEachTile } from "./tiles.ts";

/** A unit has all the queries of its keys if it stores their gradients, and all the keys if it stores the queries'. */
export function backward(kernel: AttentionBuilder): void {
  const { fn } = kernel;
  const products = new Products(kernel);
  kernel.forEachUnit((unit) => {
    for (const matrix of [unit.stores.ofKey, unit.stores.ofValue]) {
      if (!matrix) continue;
      fn.for(unit.keys.start, unit.keys.end, 1, (key) => {
        const row = fn.let(rowAt(matrix, key));
        sweep(fn, { start: 0, end: matrix.columns }, 1, (packet) => packet.store(row, ZERO));
      });
    }
    kernel.forEachRun(unit.queries, TILE.queries, (queries) => {
      const add = (): void => addGradients(kernel, products, unit, queries);
      if (unit.stores.ofQuery) add();
      else kernel.withinBand(queries, unit.keys, add);
    });
  });
}

/** Computes the weights of some queries again, tile by tile, and passes the gradient through them. */
function addGradients(kernel: AttentionBuilder, products: Products, unit: Unit, queries: Span): void {
  const { fn } = kernel;
  const { query, key, value, gradient, statistics } = unit.loads as Required<Unit["loads"]>;
  const { ofQuery, ofKey, ofValue } = unit.stores;
  const asColumns = (matrix: Matrix): Panels => products.pack(rowsOf(matrix, queries), MAX_FEATURES);
  const asRows = (matrix: Matrix): Panels =>
    products.pack(transposed(rowsOf(matrix, queries)), TILE.queries, MAX_FEATURES);
  const [queryColumns, gradientColumns] = [asColumns(query), asColumns(gradient)];
  const [queryRows, gradientRows] = [ofKey && asRows(query), ofValue && asRows(gradient)];
  const [weights, slopes] = [products.panels(TILE.keys, TILE.keys), products.panels(TILE.keys, TILE.keys)];
  const sums = products.panels(key.columns, MAX_FEATURES);
  if (ofQuery) fn.for(0, queries.count, fn.lanes, (column) => products.update(sums, column, key.columns, () => ZERO));

  forEachTile(kernel, products, unit, queries, ({ keys, forEachVector }) => {
    products.multiply(weights, rowsOf(key, keys), queryColumns, queries.count);
    products.multiply(slopes, rowsOf(value, keys), gradientColumns, queries.count);
    forEachVector(({ column, logit, dropout }) => {
      const place = queries.start.add(column).shl(2);
      const [max, inverse, baseline] = [0, 1, 2].map((row) => fn.let(vec.load(rowAt(statistics, row).add(place))));
      const firstSlope = products.column(slopes, column);
      // Scores become weights, and the gradients of the weights become those of the scores.
      products.update(weights, column, keys.count, (score, row) => {
        const weight = fn.let(f32v.mul(kernel.weight(logit(score, row), max), inverse));
        const [slope, factor] = [fn.let(firstSlope.add(row.mul(slopes.rowStep))), dropout?.(row)];
        const ofWeight = factor ? f32v.mul(vec.load(slope), factor) : vec.load(slope);
        fn.do(vec.store(slope, f32v.mul(f32v.mul(weight, kernel.scale), f32v.sub(ofWeight, baseline))));
        return factor ? f32v.mul(weight, factor) : weight;
      });
    });
    if (ofValue && gradientRows)
      products.addTo(ofValue, keys, within(weights, keys.count, queries.count), gradientRows);
    if (ofKey && queryRows) products.addTo(ofKey, keys, within(slopes, keys.count, queries.count), queryRows);
    if (ofQuery) products.multiply(sums, transposed(rowsOf(key, keys)), slopes, queries.count, true);
  });
  if (ofQuery) products.storeTransposed(ofQuery, queries, sums);
}
