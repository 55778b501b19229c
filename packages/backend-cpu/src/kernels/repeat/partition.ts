import type { Access, Step } from "@kindling/graph";
import { cyclesPerVector } from "../../codegen/body-pattern.ts";
import type { BodyPartition } from "../../codegen/evaluator.ts";
import { evenSpan, roundUp } from "../../codegen/sizes.ts";
import type { Target } from "../../codegen/target.ts";
import type { Blocked } from "../contract/partition.ts";
import { MAX_COLUMNS, MAX_DEPTH, packedBytes, type Tiling, tilingOf } from "../contract/tiling.ts";

/** With fewer steps, the weights are better read where they lie. */
const MIN_STEPS = 4;
/** Steps follow each other closely, so threads are awake, and far less work than usual is worth sharing. */
const AWAKE = 4;
/** What a task costs beyond its arithmetic: fetching its weights, in rows, and starting, in cycles. */
const OVERHEAD = { rows: 4, cycles: 1000 };

/** A task is a block of the map's rows by a block of its columns, for which it takes every gate's product. */
export interface StepPartition extends BodyPartition {
  /** Of the product, over its rows, its gates and columns, and its depth. */
  readonly left: Access;
  readonly right: Access;
  readonly gates: number;
  readonly rows: Blocked;
  readonly columns: Blocked;
  readonly depth: Blocked;
  /** The packed weights of one block of columns and of depth. */
  readonly blockBytes: number;
}

/** For a step that is one plain matrix product, and often enough for packing its weights to pay. */
export function partitionStep(
  { kernels: [product, map] }: Step,
  steps: number,
  target: Target,
): StepPartition | undefined {
  if (steps < MIN_STEPS || product.bfloat16 || product.sizes.length !== 3 || map.sizes.length !== 2) return undefined;
  const tiling = tilingOf(target);
  const [[rows, columns], [, lines, depth]] = [map.sizes, product.sizes];
  const gates = lines / columns;
  const blocks = chooseBlocks({ rows, columns, gates, depth }, tiling, target.threads);
  const depthBlock = evenSpan(depth, MAX_DEPTH, tiling.lanes);
  const blockBytes = packedBytes(roundUp(gates * blocks.columns, tiling.tileColumns), depthBlock);
  const columnBlocks = Math.ceil(columns / blocks.columns);
  const perPoint = (gates * depth) / tiling.multiplyAddsPerCycle + cyclesPerVector(map.program) / tiling.lanes;
  return {
    body: map,
    left: product.left,
    right: product.right,
    gates,
    rows: { total: rows, block: blocks.rows },
    columns: { total: columns, block: blocks.columns },
    depth: { total: depth, block: depthBlock },
    blockBytes,
    workspaceBytes: columnBlocks * Math.ceil(depth / depthBlock) * blockBytes,
    tasks: columnBlocks * Math.ceil(rows / blocks.rows),
    cycles: AWAKE * rows * columns * perPoint,
  };
}

/** Threads meet after every step, so these are the blocks with which the busiest one finishes first. */
function chooseBlocks(
  { rows, columns, gates, depth }: Record<"rows" | "columns" | "gates" | "depth", number>,
  { lanes, tileColumns, stripRows, multiplyAddsPerCycle }: Tiling,
  threads: number,
): { rows: number; columns: number } {
  let best = { rows: 0, columns: 0, cycles: Infinity };
  const strips = Math.ceil(rows / stripRows);
  for (let count = strips; count < strips + threads; count++) {
    const height = roundUp(rows / count, 2);
    for (let width = lanes; gates * width <= MAX_COLUMNS; width += lanes) {
      const lines = gates * Math.min(width, roundUp(columns, lanes));
      // A tile that is not whole does less for each load.
      const narrow = lines % tileColumns > 0 ? lanes / 2 : 0;
      const each = ((height + OVERHEAD.rows) * (lines + narrow) * depth) / multiplyAddsPerCycle + OVERHEAD.cycles;
      const cycles = Math.ceil((Math.ceil(rows / height) * Math.ceil(columns / width)) / threads) * each;
      if (cycles < best.cycles) best = { rows: height, columns: width, cycles };
    }
  }
  return best;
}
