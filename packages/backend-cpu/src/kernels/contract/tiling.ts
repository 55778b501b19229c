import type { Target } from "../../codegen/target.ts";
import { CACHE_LINE, SCRATCH } from "../../memory-map.ts";
import type { Int } from "../../wasm/int.ts";

/** The micro-kernel's tile. Its sums, one row of the right operand and a left value must all fit in registers. */
export const TILE_COLUMNS = 8;
export function tileRows({ vectorRegisters }: Target): number {
  return vectorRegisters === 32 ? 8 : 4;
}

/** The most that is packed at once: a block of the right operand stays in L2 while strips of the left pass it. */
export const MAX_DEPTH = 384;
export const MAX_COLUMNS = 256;
export const STRIP_ROWS = 32;

/** Bytes from one packed panel to the next. Depth is packed in fours; the extra line spreads panels over the cache. */
export function panelBytes(depth: Int, width: number): Int {
  return depth
    .add(3)
    .and(-4)
    .mul(4 * width)
    .add(CACHE_LINE);
}

const tableBytes = (entries: number): number => 4 * entries + CACHE_LINE;
const packedBytes = (lines: number): number => lines * (4 * MAX_DEPTH + CACHE_LINE / 4);

const rowOffsets = 0;
const columnOffsets = rowOffsets + tableBytes(STRIP_ROWS);
const leftDepthOffsets = columnOffsets + tableBytes(MAX_COLUMNS);
const rightDepthOffsets = leftDepthOffsets + tableBytes(MAX_DEPTH);
const packedLeft = rightDepthOffsets + tableBytes(MAX_DEPTH);
const packedRight = packedLeft + packedBytes(STRIP_ROWS);
const sums = packedRight + packedBytes(MAX_COLUMNS);

/** Where things are in a thread's scratch. */
export const AREAS = { rowOffsets, columnOffsets, leftDepthOffsets, rightDepthOffsets, packedLeft, packedRight, sums };
export const SUMS_BYTES = SCRATCH.bytes - sums - CACHE_LINE;
