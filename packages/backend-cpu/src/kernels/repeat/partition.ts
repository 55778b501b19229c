import { type Access, type Step, withAccesses, withStrides } from "@kindling/graph";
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
/** What a block costs beyond its arithmetic: fetching its weights from a core's cache or from further off, in rows. */
const FETCH_ROWS = { near: 4, far: 12 };
const NEAR_BYTES = 640 * 1024;
/** To start a block, and for threads to meet and to read what the others wrote. */
const CYCLES = { block: 1000, meeting: 4000 };
/** The share of a step that threads lose in waiting for the slowest. */
const WAITING = 0.1;

/**
 * A block is some of the map's rows by some of its columns, for which it takes every gate's product. A task is one block
 * of one step or, as rows do not depend on each other, all the blocks of those rows in all the steps.
 */
export interface StepPartition extends BodyPartition {
  /** How many of each a task takes. */
  readonly steps: number;
  readonly columnBlocks: number;
  /** Of the product, over its steps, its rows, its gates and columns, and its depth. */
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
export function partitionStep({ kernels, numbers }: Step, steps: number, target: Target): StepPartition | undefined {
  const [product, map] = isOneRow(kernels) ? [withRowAxis(kernels[0]), withRowAxis(kernels[1])] : kernels;
  if (steps < MIN_STEPS || product.bfloat16 || product.sizes.length !== 3 || map.sizes.length !== 2) return undefined;
  const tiling = tilingOf(target);
  const [[rows, columns], [, lines, depth]] = [map.sizes, product.sizes];
  const gates = lines / columns;
  const blocks = chooseBlocks({ rows, columns, gates, depth }, tiling, target.threads);
  const depthBlock = evenSpan(depth, MAX_DEPTH, tiling.lanes);
  const blockBytes = packedBytes(roundUp(gates * blocks.columns, tiling.tileColumns), depthBlock);
  const columnBlocks = Math.ceil(columns / blocks.columns);
  const perPoint = (gates * depth) / tiling.multiplyAddsPerCycle + cyclesPerVector(map.program) / tiling.lanes;
  const overSteps = (access: Access): Access =>
    withStrides(access, [numbers[access.shift as number].stride, ...access.strides]);
  return {
    body: { ...map, loads: map.loads.map(overSteps), stores: map.stores.map(overSteps) },
    steps: blocks.areApart ? steps : 1,
    columnBlocks: blocks.areApart ? columnBlocks : 1,
    left: overSteps(product.left),
    right: overSteps(product.right),
    gates,
    rows: { total: rows, block: blocks.rows },
    columns: { total: columns, block: blocks.columns },
    depth: { total: depth, block: depthBlock },
    blockBytes,
    workspaceBytes: columnBlocks * Math.ceil(depth / depthBlock) * blockBytes,
    tasks: (blocks.areApart ? 1 : columnBlocks) * Math.ceil(rows / blocks.rows),
    cycles: (blocks.areApart ? steps : AWAKE) * rows * columns * perPoint,
  };
}

/** Such a step has no axis for its rows. */
function isOneRow([product, map]: Step["kernels"]): boolean {
  return map.sizes.length === 1 && product.sizes.length === 2 && product.left.strides[0] === 0;
}

function withRowAxis<K extends Step["kernels"][number]>(kernel: K): K {
  const moved = withAccesses(kernel, (access) => ({
    ...access,
    strides: [0, ...(access as typeof access & Access).strides],
  }));
  return { ...moved, sizes: [1, ...kernel.sizes], reduced: [false, ...kernel.reduced] };
}

/** The blocks with which the busiest thread finishes first, and whether threads work apart or meet after every step. */
function chooseBlocks(
  { rows, columns, gates, depth }: Record<"rows" | "columns" | "gates" | "depth", number>,
  { lanes, tileColumns, stripRows, multiplyAddsPerCycle }: Tiling,
  threads: number,
): { rows: number; columns: number; areApart: boolean } {
  let best = { rows: 0, columns: 0, areApart: false, cycles: Infinity };
  const strips = Math.ceil(rows / stripRows);
  const weightBytes = 4 * gates * columns * depth;
  for (let count = strips; count < strips + threads; count++) {
    const height = roundUp(rows / count, 2);
    for (let width = lanes; gates * width <= MAX_COLUMNS; width += lanes) {
      const lines = gates * Math.min(width, roundUp(columns, lanes));
      // A tile that is not whole does less for each load.
      const narrow = lines % tileColumns > 0 ? lanes / 2 : 0;
      const blockCycles = (bytesRead: number): number => {
        const fetching = bytesRead > NEAR_BYTES ? FETCH_ROWS.far : FETCH_ROWS.near;
        return ((height + fetching) * (lines + narrow) * depth) / multiplyAddsPerCycle + CYCLES.block;
      };
      const [rowBlocks, columnBlocks] = [Math.ceil(rows / height), Math.ceil(columns / width)];
      const apart = Math.ceil(rowBlocks / threads) * columnBlocks * blockCycles(weightBytes);
      const each = blockCycles(weightBytes / Math.min(threads, columnBlocks));
      const together = Math.ceil((rowBlocks * columnBlocks) / threads) * each * (1 + WAITING) + CYCLES.meeting;
      const cycles = Math.min(apart, together);
      if (cycles < best.cycles) best = { rows: height, columns: width, areApart: cycles === apart, cycles };
    }
  }
  return best;
}
