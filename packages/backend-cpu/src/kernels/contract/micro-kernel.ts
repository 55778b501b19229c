import { multiplyAdd, type Target } from "../../codegen/target.ts";
import { FunctionBuilder } from "../../wasm/function.ts";
import type { ModuleBuilder } from "../../wasm/module.ts";
import { f32x4, LANES, VECTOR_BYTES, type Vec, v128, ZERO } from "../../wasm/simd.ts";
import { panelBytes, TILE_COLUMNS, tilingOf } from "./tiling.ts";

/**
 * `multiply(sums, pitch, left, rows, right, columns, depth, accumulate)` multiplies packed panels, tile by tile, and
 * writes or adds the products to `sums`, whose rows are `pitch` bytes apart and have room for whole tiles.
 */
export function multiply(module: ModuleBuilder, target: Target): FunctionBuilder {
  const fn = new FunctionBuilder(8);
  const [sums, pitch, left, rows, right, columns, depth, accumulate] = fn.parameters;
  const { tileRows, panelRows } = tilingOf(target);
  const [leftPitch, rightPitch] = [panelRows, TILE_COLUMNS].map((width) => fn.let(panelBytes(depth, width)));
  // The last tile of a strip may be lower than the others.
  const tiles = Array.from({ length: tileRows / 2 }, (_, i) => multiplyTile(target, 2 * (i + 1)));

  fn.for(0, rows, tileRows, (row) => {
    const leftRows = fn.let(left.add(row.div(panelRows).mul(leftPitch)).add(row.rem(panelRows).shl(2)));
    const rowSums = fn.let(sums.add(row.mul(pitch)));
    const pairs = fn.let(rows.sub(row).min(tileRows).add(1).shr(1));
    for (const [i, tile] of tiles.entries()) {
      fn.if(pairs.eq(i + 1), () =>
        fn.for(0, columns, TILE_COLUMNS, (column) => {
          const rightPanel = right.add(column.div(TILE_COLUMNS).mul(rightPitch));
          fn.do(module.call(tile, leftRows, rightPanel, depth, rowSums.add(column.shl(2)), pitch, accumulate));
        }),
      );
    }
  });
  return fn;
}

/**
 * The micro-kernel. On x86 it needs every register that V8 has, so each factor must be loaded just before its use.
 * Node 20 keeps that order only in a loop that it does not unroll, and that tests at the top: hence a function of its
 * own. The first step comes before the loop, which puts the arithmetic on addresses there too.
 */
function multiplyTile(target: Target, height: number): FunctionBuilder {
  const fn = new FunctionBuilder(6);
  const [leftRows, rightPanel, depth, corner, pitch, accumulate] = fn.parameters;
  const leftStep = 4 * tilingOf(target).panelRows;
  const tile = Array.from({ length: height }, () =>
    Array.from({ length: TILE_COLUMNS / LANES }, () => fn.variable(ZERO)),
  );
  const [left, right] = [fn.variable(leftRows), fn.variable(rightPanel)];
  const end = fn.let(left.add(depth.mul(leftStep)));
  const step = (): void => {
    const columns = tile[0].map((_, c) => fn.let(v128.load(right, c * VECTOR_BYTES)));
    for (const [r, sums] of tile.entries()) {
      const factor = fn.let(v128.loadSplat(left, 4 * r));
      for (const [c, sum] of sums.entries()) sum.set(multiplyAdd(target, factor, columns[c], sum));
    }
    left.set(left.add(leftStep));
    right.set(right.add(4 * TILE_COLUMNS));
  };
  step();
  fn.until(left.eq(end), step);

  const write = (merge: (product: Vec, old: Vec) => Vec): void => {
    for (const [r, vectors] of tile.entries()) {
      const address = fn.let(corner.add(pitch.mul(r)));
      for (const [c, product] of vectors.entries()) {
        fn.do(v128.store(address, merge(product, v128.load(address, c * VECTOR_BYTES)), c * VECTOR_BYTES));
      }
    }
  };
  fn.if(
    accumulate,
    () => write(f32x4.add),
    () => write((product) => product),
  );
  return fn;
}
