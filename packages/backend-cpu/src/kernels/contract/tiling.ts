import { CACHE_LINE, SCRATCH } from "../../codegen/memory-map.ts";
import type { Target } from "../../codegen/target.ts";
import type { Int } from "../../wasm/int.ts";

export const TILE_COLUMNS = 8;

/**
 * The micro-kernel's tile: its sums, one row of the right operand and a left value must all fit in registers. The left
 * operand is packed in fours of rows, so a panel of it may hold two tiles.
 */
export function tilingOf({ vectorRegisters, relaxedSimd }: Target): { tileRows: number; panelRows: number } {
  if (vectorRegisters === 32) return { tileRows: 8, panelRows: 8 };
  // Without fused multiply-add, each product takes a register too.
  return relaxedSimd ? { tileRows: 6, panelRows: 12 } : { tileRows: 4, panelRows: 4 };
}

/** The most that is packed at once: a block of the right operand stays in L2 while strips of the left pass it. */
export const MAX_DEPTH = 384;
export const MAX_COLUMNS = 256;
export const STRIP_ROWS = 24;

/** Bytes from one packed panel to the next. Depth is packed in fours; the extra line spreads panels over the cache. */
export function panelBytes(depth: Int, width: number): Int {
  return depth
    .add(3)
    .and(-4)
    .mul(4 * width)
    .add(CACHE_LINE);
}

const tableBytes = (entries: number): number => 4 * entries + CACHE_LINE;

/** Room for whole panels of this many lines, a multiple of the panels' width. */
export function packedBytes(lines: number, depth: number): number {
  return lines * (4 * depth + CACHE_LINE / 4);
}

const rowOffsets = 0;
const columnOffsets = rowOffsets + tableBytes(STRIP_ROWS);
const leftDepthOffsets = columnOffsets + tableBytes(MAX_COLUMNS);
const rightDepthOffsets = leftDepthOffsets + tableBytes(MAX_DEPTH);
const packedLeft = rightDepthOffsets + tableBytes(MAX_DEPTH);
const packedRight = packedLeft + packedBytes(STRIP_ROWS, MAX_DEPTH);

/** Where things are in a thread's scratch. */
export const AREAS = { rowOffsets, columnOffsets, leftDepthOffsets, rightDepthOffsets, packedLeft, packedRight };
/** What the packed right operand and, after it, the sums have between them. */
export const SHARED_BYTES = SCRATCH.bytes - packedRight - CACHE_LINE;
