import { multiplyAdd, type Target } from "../../codegen/target.ts";
import { FunctionBuilder } from "../../wasm/function.ts";
import type { Int } from "../../wasm/int.ts";
import { f32x4, LANES, VECTOR_BYTES, type Vec, v128, ZERO } from "../../wasm/simd.ts";
import { panelBytes, TILE_COLUMNS, tileRows } from "./tiling.ts";

/**
 * `multiply(sums, pitch, left, rows, right, columns, depth, accumulate)` multiplies packed panels, tile by tile, and
 * writes or adds the products to `sums`, whose rows are `pitch` bytes apart and have room for whole tiles.
 */
export function multiply(target: Target): FunctionBuilder {
  const fn = new FunctionBuilder(8);
  const [sums, pitch, left, rows, right, columns, depth, accumulate] = fn.parameters;
  const height = tileRows(target);
  const [leftPitch, rightPitch] = [height, TILE_COLUMNS].map((width) => fn.let(panelBytes(depth, width)));

  fn.for(0, rows, height, (row) => {
    const leftPanel = fn.let(left.add(row.div(height).mul(leftPitch)));
    fn.for(0, columns, TILE_COLUMNS, (column) => {
      const tile = multiplyTile(fn, target, leftPanel, right.add(column.div(TILE_COLUMNS).mul(rightPitch)), depth);
      const corner = fn.let(sums.add(row.mul(pitch)).add(column.shl(2)));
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
    });
  });
  return fn;
}

/** The micro-kernel: one tile's sums, held in registers, as vectors row by row. */
function multiplyTile(fn: FunctionBuilder, target: Target, leftPanel: Int, rightPanel: Int, depth: Int): Vec[][] {
  const height = tileRows(target);
  const tile = Array.from({ length: height }, () =>
    Array.from({ length: TILE_COLUMNS / LANES }, () => fn.variable(ZERO)),
  );
  const [left, right] = [fn.variable(leftPanel), fn.variable(rightPanel)];
  const end = fn.let(left.add(depth.mul(4 * height)));
  fn.repeat(() => {
    const columns = tile[0].map((_, c) => fn.let(v128.load(right, c * VECTOR_BYTES)));
    for (const [r, sums] of tile.entries()) {
      const factor = fn.let(v128.loadSplat(left, 4 * r));
      for (const [c, sum] of sums.entries()) sum.set(multiplyAdd(target, factor, columns[c], sum));
    }
    left.set(left.add(4 * height));
    right.set(right.add(4 * TILE_COLUMNS));
    return left.ne(end);
  });
  return tile;
}
