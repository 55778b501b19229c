import type { Int } from "../../builder/int.ts";
import { f32v, i32v, LANE_NUMBERS, type Vec, vec } from "../../builder/vector.ts";
import { LaneProgram } from "../../codegen/lane-program.ts";
import { blend, multiplyAdd } from "../../codegen/target.ts";
import type { AttentionBuilder, Matrix, Span, Unit } from "./builder.ts";
import { TILE } from "./partition.ts";
import { type Panels, type Products, rowsOf } from "./products.ts";

/** One vector of queries in a tile, whose rows are its keys. */
export interface Lanes {
  /** The first one's place in the tile. */
  readonly column: Int;
  /** The scaled and masked score. */
  logit(score: Vec, row: Int): Vec;
  /** What dropout multiplies the weight by, if there is any. */
  readonly dropout?: (row: Int) => Vec;
}

export interface Tile {
  readonly keys: Span;
  forEachVector(body: (lanes: Lanes) => void): void;
}

/** What the bias and the segments say of a vector of queries and one key. */
type Masks = (key: Int) => { bias?: Vec; hidden: Vec[] };

/**
 * Visits the tiles that some queries can see. Scores are transposed, with a query in each lane, so that a softmax needs
 * no sum across lanes, and keys and values are the left operands, which machine code reads in place.
 */
export function forEachTile(
  kernel: AttentionBuilder,
  products: Products,
  unit: Unit,
  queries: Span,
  body: (tile: Tile) => void,
): void {
  const { fn } = kernel;
  kernel.withinBand(queries, unit.keys, (inBand) =>
    kernel.forEachRun(inBand, TILE.keys, (all) => {
      const masksAt = masksOf(kernel, products, unit, queries, all);
      const keys = unit.loads.bias || unit.loads.segments ? trimmed(kernel, queries, all, masksAt) : all;
      const forEachVector: Tile["forEachVector"] = (visit) =>
        fn.for(0, queries.count, fn.lanes, (column) => {
          const places = fn.let(i32v.add(i32v.splat(queries.start.add(column)), LANE_NUMBERS));
          const logit = logitsOf(kernel, places, keys, masksAt(column));
          visit({ column, logit, dropout: dropoutOf(kernel, unit, places, keys) });
        });
      fn.if(keys.count, () => body({ keys, forEachVector }));
    }),
  );
}

function masksOf(
  kernel: AttentionBuilder,
  products: Products,
  { loads: { bias, segments } }: Unit,
  queries: Span,
  keys: Span,
): (column: Int) => Masks {
  const { fn } = kernel;
  const minusInfinity = kernel.float(-Infinity);
  let packed: Panels | undefined;
  if (bias && kernel.form.loads.bias?.strides.at(-2) !== 0) {
    packed = products.pack({ ...rowsOf(bias, queries), depth: { ...keys, step: bias.columnStep } }, TILE.keys);
  }
  const ofKey = ({ address, columnStep }: Matrix, key: Int): Vec => vec.loadSplat(address.add(key.mul(columnStep)));
  return (column) => {
    const first = packed && products.column(packed, column);
    const ids = segments && fn.let(vec.load(segments.address.add(queries.start.add(column).shl(2))));
    return (key) => {
      const row = packed && first?.add(key.sub(keys.start).mul(packed.rowStep));
      const added = bias && fn.let(row ? vec.load(row) : ofKey(bias, key));
      const hidden = [added && f32v.eq(added, minusInfinity), ids && segments && i32v.ne(ids, ofKey(segments, key))];
      return { bias: added, hidden: hidden.filter((mask) => mask !== undefined) };
    };
  };
}

/** Without the keys at either end that the masks hide from every query. There may be none left. */
function trimmed({ fn }: AttentionBuilder, queries: Span, keys: Span, masksAt: (column: Int) => Masks): Span {
  const [start, end] = [fn.variable(keys.start), fn.variable(keys.end)];
  const dropWhileHidden = (key: Int, drop: () => void): void =>
    fn.block((exitIf) =>
      fn.while(start.lt(end), () => {
        fn.for(0, queries.count, fn.lanes, (column) => {
          const unused = i32v.le(i32v.splat(queries.count.sub(column)), LANE_NUMBERS);
          exitIf(i32v.allTrue(anyOf([unused, ...masksAt(column)(key).hidden])).eq(0));
        });
        drop();
      }),
    );
  dropWhileHidden(start, () => start.set(start.add(1)));
  dropWhileHidden(end.sub(1), () => end.set(end.sub(1)));
  return { start, end, count: fn.let(end.sub(start)) };
}

function logitsOf(kernel: AttentionBuilder, places: Vec, keys: Span, masks: Masks): Lanes["logit"] {
  const { fn, target, scale } = kernel;
  const minusInfinity = kernel.float(-Infinity);
  // The first and the last row that each query sees.
  const band = kernel.band()?.map((diagonal) => fn.let(i32v.add(places, i32v.splat(diagonal.sub(keys.start)))));
  return (score, row) => {
    const { bias, hidden } = masks(keys.start.add(row));
    const own = band && fn.let(i32v.splat(row));
    if (band && own) hidden.push(i32v.lt(own, band[0]), i32v.lt(band[1], own));
    const logit = bias ? multiplyAdd(target, score, scale, bias) : f32v.mul(score, scale);
    return fn.let(hidden.length > 0 ? blend(target, anyOf(hidden), minusInfinity, logit) : logit);
  };
}

function dropoutOf(kernel: AttentionBuilder, { index }: Unit, places: Vec, keys: Span): Lanes["dropout"] {
  const { fn, form } = kernel;
  if (!form.dropout) return undefined;
  const numbers = form.dropout.numbers.map((_, i) =>
    kernel.splat(({ dropout }) => ({ number: dropout?.numbers[i] as number })),
  );
  const rows = fn.let(i32v.add(places, i32v.splat(index.mul(kernel.int(({ queries }) => queries.total)))));
  const forRows = new LaneProgram(kernel, form.dropout.program).given([rows, undefined, ...numbers]);
  return (row) => forRows.given([undefined, fn.let(i32v.splat(keys.start.add(row)))]).result;
}

function anyOf(masks: readonly Vec[]): Vec {
  return masks.reduce((a, b) => vec.or(a, b));
}
