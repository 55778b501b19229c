import type { Int } from "../../builder/int.ts";
import { CACHE_LINE, SCRATCH } from "../../codegen/memory-map.ts";
import type { Target } from "../../codegen/target.ts";

/** How a target cuts a product up. */
export interface Tiling {
  readonly lanes: number;
  /** The micro-kernel's tile: its sums, one row of the right operand and a left value must all fit in registers. */
  readonly tileRows: number;
  readonly tileColumns: number;
  /** The left operand is packed in whole vectors of rows, so a panel of it may hold several tiles. */
  readonly panelRows: number;
  /** The rows that are multiplied at a time, by a block of the right operand that stays in L2. */
  readonly stripRows: number;
  /** Whether there are registers for a pointer to each row, so that the left operand need not be packed. */
  readonly readsLeftInPlace: boolean;
  /** Whether one instruction multiplies pairs of bfloat16. */
  readonly hasPairs: boolean;
  readonly multiplyAddsPerCycle: number;
}

export function tilingOf({ lanes, vectorRegisters, relaxedSimd, machineCode, bfloat16 }: Target): Tiling {
  const readsLeftInPlace = machineCode !== undefined;
  const tiling = (tileRows: number, tileColumns: number, panelRows: number, stripRows: number): Tiling => {
    return {
      lanes,
      tileRows,
      tileColumns,
      panelRows,
      stripRows,
      readsLeftInPlace,
      hasPairs: Boolean(bfloat16),
      multiplyAddsPerCycle: 2 * lanes,
    };
  };
  if (machineCode) return tiling(6, (vectorRegisters / 8) * lanes, 3 * lanes, 3 * lanes);
  if (vectorRegisters === 32) return tiling(8, 8, 8, 24);
  // Without fused multiply-add, each product takes a register too.
  return relaxedSimd ? tiling(6, 8, 12, 24) : tiling(4, 8, 4, 24);
}

/** The most that is packed at once. */
export const MAX_DEPTH = 384;
export const MAX_COLUMNS = 256;

/** Bytes from one packed panel to the next. Depth is packed in vectors; the extra line spreads panels over the cache. */
export function panelBytes(depth: Int, width: number, lanes: number): Int {
  return depth
    .add(lanes - 1)
    .and(-lanes)
    .mul(4 * width)
    .add(CACHE_LINE);
}

/** Room for whole panels of this many lines, a multiple of the panels' width. */
export function packedBytes(lines: number, depth: number): number {
  return lines * (4 * depth + CACHE_LINE / 4);
}

/** Room for a table of offsets, which runs on for two vectors. */
export function tableBytes(entries: number): number {
  return Math.ceil((4 * entries) / CACHE_LINE + 2) * CACHE_LINE;
}

export type Area =
  "rowOffsets" | "columnOffsets" | "leftDepthOffsets" | "rightDepthOffsets" | "packedLeft" | "packedRight";

/** Where things are in a thread's scratch, and what the packed right operand and, after it, the sums have between them. */
export function areasOf({ stripRows }: Tiling): Record<Area | "sharedBytes", number> {
  const rowOffsets = 0;
  const columnOffsets = rowOffsets + tableBytes(stripRows);
  const leftDepthOffsets = columnOffsets + tableBytes(MAX_COLUMNS);
  const rightDepthOffsets = leftDepthOffsets + tableBytes(MAX_DEPTH);
  const packedLeft = rightDepthOffsets + tableBytes(MAX_DEPTH);
  const packedRight = packedLeft + packedBytes(stripRows, MAX_DEPTH);
  const sharedBytes = SCRATCH.bytes - packedRight - CACHE_LINE;
  return { rowOffsets, columnOffsets, leftDepthOffsets, rightDepthOffsets, packedLeft, packedRight, sharedBytes };
}
