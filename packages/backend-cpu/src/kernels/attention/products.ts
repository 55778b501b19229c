import { type Int, type IntLike, i32, int } from "../../builder/int.ts";
import { f32v, type Vec, vec } from "../../builder/vector.ts";
import { CACHE_LINE } from "../../codegen/memory-map.ts";
import { sweep } from "../../codegen/sweep.ts";
import { type Area, areasOf, packedBytes, panelBytes, type Tiling, tilingOf } from "../contract/tiling.ts";
import { type AttentionBuilder, type Matrix, rowAt, type Span } from "./builder.ts";
import { MAX_FEATURES, TILE } from "./partition.ts";

/** Consecutive points of an axis, `step` bytes apart or, across the columns of panels, in runs `pitch` apart. */
interface Points {
  readonly start: IntLike;
  readonly count: Int;
  readonly step: IntLike;
  readonly pitch?: Int;
}

/** Part of a matrix, as the operand of a product. */
export interface Operand {
  readonly address: Int;
  readonly lines: Points;
  readonly depth: Points;
}

/** A matrix in scratch, whose columns are in panels as wide as the micro-kernel's tile. In bytes. */
export interface Panels {
  readonly address: Int;
  readonly rowStep: number;
  readonly pitch: Int;
}

const ENDLESS = 2 ** 30;

export function rowsOf({ address, rowStep, columns }: Matrix, { start, count }: Span): Operand {
  return { address, lines: { start, count, step: rowStep }, depth: { start: 0, count: columns, step: 4 } };
}

export function within({ address, rowStep, pitch }: Panels, rows: Int, columns: Int): Operand {
  return {
    address,
    lines: { start: 0, count: rows, step: rowStep },
    depth: { start: 0, count: columns, step: 4, pitch },
  };
}

export function transposed({ address, lines, depth }: Operand): Operand {
  return { address, lines: depth, depth: lines };
}

/** Small matrix products through the contraction's library. A product is laid out so that it can be the next one's right operand. */
export class Products {
  readonly #kernel: AttentionBuilder;
  readonly #tiling: Tiling;
  #used: number;
  readonly #axes: Int;
  #rows: Panels | undefined;

  constructor(kernel: AttentionBuilder) {
    this.#kernel = kernel;
    this.#tiling = tilingOf(kernel.target);
    this.#used = areasOf(this.#tiling).packedRight;
    this.#axes = this.reserve(CACHE_LINE);
  }

  reserve(bytes: number): Int {
    this.#used += bytes;
    return this.#kernel.scratch.add(this.#used - bytes);
  }

  /** Room for a matrix of at most `mostRows` by `mostColumns`. */
  panels(rows: IntLike, mostRows: number, mostColumns: number = TILE.queries): Panels {
    const { tileColumns, lanes } = this.#tiling;
    const pitch = this.#kernel.fn.let(panelBytes(int(rows), tileColumns, lanes));
    return { address: this.reserve(packedBytes(mostColumns, mostRows)), rowStep: 4 * tileColumns, pitch };
  }

  /** Where a column starts. */
  column({ address, pitch }: Panels, column: Int): Int {
    const { tileColumns } = this.#tiling;
    return this.#kernel.fn.let(address.add(column.div(tileColumns).mul(pitch)).add(column.rem(tileColumns).shl(2)));
  }

  /** Copies an operand, with a column for each of its lines. */
  pack({ address, lines, depth }: Operand, mostDepth: number, mostLines: number = TILE.queries): Panels {
    const panels = this.panels(depth.count, mostDepth, mostLines);
    const [byLine, byDepth] = [this.#table("columnOffsets", lines), this.#table("rightDepthOffsets", depth)];
    this.#kernel.fn.call("packRight", panels.address, address, byLine, lines.count, byDepth, depth.count);
    return panels;
  }

  /** `sums = left · right`, or `sums +=`, with a row for each of the left operand's lines. */
  multiply(sums: Panels, { address, lines, depth }: Operand, right: Panels, columns: Int, adds = false): void {
    const { fn, scratch } = this.#kernel;
    const { stripRows, tileColumns, readsLeftInPlace } = this.#tiling;
    const packed = scratch.add(areasOf(this.#tiling).packedLeft);
    const byDepth = this.#table("leftDepthOffsets", depth);
    fn.for(0, lines.count, stripRows, (row) => {
      const count = fn.let(lines.count.sub(row).min(stripRows));
      const byRow = this.#table("rowOffsets", { ...lines, start: row.add(lines.start), count });
      if (!readsLeftInPlace) fn.call("packLeft", packed, address, byRow, count, byDepth, depth.count);
      fn.for(0, columns, tileColumns, (column) => {
        const target = [this.column(sums, column).add(row.mul(sums.rowStep)), sums.rowStep];
        const left = [readsLeftInPlace ? address : packed, count];
        const panel = [this.column(right, column), columns.sub(column).min(tileColumns), depth.count];
        const multiplier = readsLeftInPlace ? "multiplyInPlace" : "multiply";
        fn.call(multiplier, ...target, ...left, ...panel, Number(adds), byRow, byDepth);
      });
    });
  }

  /** Adds `left · right` to some rows of a matrix. */
  addTo(target: Matrix, rows: Span, left: Operand, right: Panels): void {
    const { fn } = this.#kernel;
    // With its panels side by side, each row is whole.
    const rowStep = 4 * MAX_FEATURES + CACHE_LINE;
    this.#rows ??= { address: this.reserve(TILE.keys * rowStep), rowStep, pitch: int(4 * this.#tiling.tileColumns) };
    const sums = this.#rows;
    this.multiply(sums, left, right, target.columns);
    fn.for(0, rows.count, 1, (row) => {
      const [from, to] = [fn.let(sums.address.add(row.mul(rowStep))), fn.let(rowAt(target, rows.start.add(row)))];
      sweep(fn, { start: 0, end: target.columns }, 2, (packet) => {
        packet.store(to, f32v.add(packet.load(to), packet.load(from)));
      });
    });
  }

  /** Writes the columns of `source` as some rows of a matrix. */
  storeTransposed(target: Matrix, rows: Span, source: Panels): void {
    const { fn } = this.#kernel;
    const { tileColumns } = this.#tiling;
    const turned = this.pack(within(source, target.columns, rows.count), TILE.queries, MAX_FEATURES);
    fn.for(0, target.columns, tileColumns, (column) => {
      const [panel, end] = [this.column(turned, column), fn.let(target.columns.sub(column).min(tileColumns))];
      fn.for(0, rows.count, 1, (row) => {
        const from = fn.let(panel.add(row.mul(turned.rowStep)));
        const to = fn.let(rowAt(target, rows.start.add(row)).add(column.shl(2)));
        sweep(fn, { start: 0, end }, 1, (packet) => packet.store(to, packet.load(from)));
      });
    });
  }

  /** Changes each of the first `rows` of a vector of columns. */
  update(panels: Panels, column: Int, rows: Int, change: (old: Vec, row: Int) => Vec): void {
    const { fn } = this.#kernel;
    const address = fn.variable(this.column(panels, column));
    fn.for(0, rows, 1, (row) => {
      fn.do(vec.store(address, change(vec.load(address), row)));
      address.set(address.add(panels.rowStep));
    });
  }

  #table(area: Area, { start, count, step, pitch }: Points): Int {
    const { fn, scratch } = this.#kernel;
    const table = scratch.add(areasOf(this.#tiling)[area]);
    const axes = pitch ? [this.#tiling.tileColumns, step, ENDLESS, pitch] : [ENDLESS, step];
    for (const [i, word] of axes.entries()) fn.do(i32.store(this.#axes, word, 4 * i));
    fn.call("fillOffsets", table, this.#axes, start, count);
    return table;
  }
}
