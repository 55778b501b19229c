import { type Access, type ContractionAxes, type ContractKernel, contractionAxes } from "@kindling/graph";
import { cyclesPerVector, mapStrides } from "../../codegen/body-pattern.ts";
import type { BodyPartition } from "../../codegen/evaluator.ts";
import { clamp, itemsPerTask, product, roundUp } from "../../codegen/sizes.ts";
import type { Target } from "../../codegen/target.ts";
import { type BlockSizes, chooseBlockSizes } from "./blocks.ts";
import type { LeftForm } from "./micro-kernel.ts";
import { axisList } from "./offsets.ts";
import { type Tiling, tilingOf } from "./tiling.ts";

/** A left operand whose depth steps further than this, in elements, would fall out of the cache if it were not packed. */
const MAX_STEP_IN_PLACE = 64;

export interface Operand {
  readonly access: Access;
  /** In bytes, for the parts and then each batch axis. */
  readonly batchStrides: readonly number[];
  /** Its rows or columns, as an `axisList`. */
  readonly lines: readonly number[];
  readonly depth: readonly number[];
}

/** An extent, and the length of the blocks that it is cut into. */
export interface Blocked {
  readonly total: number;
  readonly block: number;
}

/**
 * A contraction as a batch of matrix products, whose first batch axis numbers the parts. A *unit* is one block of rows
 * by one block of columns. The epilogue's axes are in nesting order: batch, all columns but the last, rows, that last.
 */
export interface ContractPartition extends BodyPartition {
  readonly left: Operand;
  readonly right: Operand;
  readonly leftForm: LeftForm;
  readonly sizes: Readonly<Record<keyof ContractionAxes, readonly number[]>>;
  readonly rows: Blocked;
  readonly columns: Blocked;
  readonly depth: Blocked;
  readonly units: Blocked;
  readonly partDepth: number;
  readonly scratch: BlockSizes["scratch"];
}

export function partitionContraction(given: ContractKernel, target: Target): ContractPartition {
  const swapped = { ...given, left: given.right, right: given.left };
  const tiling = tilingOf(target);
  const kernel = cyclesOf(swapped, tiling) < cyclesOf(given, tiling) ? swapped : given;
  const leftForm = formOfLeft(kernel, tiling);
  const axes = leftForm === "inPlace" ? inOrderOfRight(kernel) : contractionAxes(kernel);
  const pick = (values: readonly number[], group: readonly number[]): number[] => group.map((axis) => values[axis]);
  const sizes = {
    batch: [kernel.parts?.count ?? 1, ...pick(kernel.sizes, axes.batch)],
    rows: pick(kernel.sizes, axes.rows),
    columns: pick(kernel.sizes, axes.columns),
    depth: pick(kernel.sizes, axes.depth),
  };
  const operand = (access: Access, lines: "rows" | "columns"): Operand => ({
    access,
    batchStrides: [0, ...pick(access.strides, axes.batch).map((stride) => 4 * stride)],
    lines: axisList(sizes[lines], pick(access.strides, axes[lines])),
    depth: axisList(sizes.depth, pick(access.strides, axes.depth)),
  });
  const order = [...axes.batch, ...axes.columns.slice(0, -1), ...axes.rows, ...axes.columns.slice(-1)];
  const partStride = kernel.parts?.stride ?? 0;
  const body = mapStrides(kernel, (strides, isStore) => [isStore ? partStride : 0, ...pick(strides, order)]);

  const [batch, rows, columns, depth] = [sizes.batch, sizes.rows, sizes.columns, sizes.depth].map(product);
  const partDepth = kernel.parts ? kernel.parts.length * product(sizes.depth.slice(1)) : depth;
  const cycles = cyclesOf(kernel, tiling);
  const blocks = chooseBlockSizes({ batch, rows, columns, depth: partDepth, cycles }, target.threads, tiling);
  const units = batch * Math.ceil(rows / blocks.rows) * Math.ceil(columns / blocks.columns);
  const unitsPerTask = itemsPerTask(units, cycles / units);
  return {
    body,
    left: operand(kernel.left, "rows"),
    right: operand(kernel.right, "columns"),
    leftForm,
    sizes,
    rows: { total: rows, block: blocks.rows },
    columns: { total: columns, block: blocks.columns },
    depth: { total: depth, block: blocks.depth },
    units: { total: units, block: unitsPerTask },
    partDepth,
    scratch: blocks.scratch,
    tasks: Math.ceil(units / unitsPerTask),
    cycles,
  };
}

/** A product is split when it is deep, and too small to cut into enough blocks that are still worth packing. */
export function splitContraction(kernel: ContractKernel): number {
  const axes = contractionAxes(kernel);
  const [batch, rows, columns, depth] = extentsOf(kernel, axes);
  if (batch * Math.ceil(rows / 64) * Math.ceil(columns / 64) >= 16 || depth < 2048) return 1;
  const worthwhile = Math.min(depth / 512, (batch * rows * columns * depth) / 500_000);
  return clamp(2 ** Math.floor(Math.log2(worthwhile)), 1, Math.min(32, kernel.sizes[axes.depth[0]]));
}

/** Whether both operands are reused, so that packing them pays. */
export function isMatrixProduct(kernel: ContractKernel): boolean {
  const axes = contractionAxes(kernel);
  const [, rows, columns] = extentsOf(kernel, axes);
  return axes.depth.length > 0 && rows > 1 && columns > 1 && rows * columns >= 16;
}

function extentsOf({ sizes }: ContractKernel, { batch, rows, columns, depth }: ContractionAxes): number[] {
  return [batch, rows, columns, depth].map((group) => product(group.map((axis) => sizes[axis])));
}

function formOfLeft(kernel: ContractKernel, { readsLeftInPlace }: Tiling): LeftForm {
  const steps = contractionAxes(kernel).depth.map((axis) => kernel.left.strides[axis]);
  // A pointer does not wrap around, so no offset from it may be negative.
  const suits = steps.every((step) => step >= 0) && Math.min(...steps) <= MAX_STEP_IN_PLACE;
  return readsLeftInPlace && suits ? "inPlace" : "packed";
}

/** A left operand that is read in place may go in any order, so the depth follows the right one's, which packs best. */
function inOrderOfRight(kernel: ContractKernel): ContractionAxes {
  const axes = contractionAxes(kernel);
  const { strides } = kernel.right;
  if (axes.columns.some((axis) => strides[axis] === 1)) return axes;
  const fixed = axes.depth.slice(0, kernel.parts ? 1 : 0);
  const sorted = axes.depth.slice(fixed.length).sort((a, b) => Math.abs(strides[b]) - Math.abs(strides[a]));
  return { ...axes, depth: [...fixed, ...sorted] };
}

/** An estimate that counts the padding of edge tiles, and how well the epilogue runs along the columns. */
function cyclesOf(kernel: ContractKernel, tiling: Tiling): number {
  const axes = contractionAxes(kernel);
  const [batch, rows, columns, depth] = extentsOf(kernel, axes);
  const lane = axes.columns.at(-1);
  if (lane === undefined || axes.rows.length === 0) return Number.POSITIVE_INFINITY;
  const strided = [...kernel.loads, ...kernel.stores].filter(
    ({ strides }) => strides[lane] !== 0 && strides[lane] !== 1,
  );
  const { lanes, tileColumns, multiplyAddsPerCycle } = tiling;
  const epilogue = cyclesPerVector(kernel.program) / lanes + 2 * strided.length + 10 / kernel.sizes[lane];
  const [height, width] = tiling.readsLeftInPlace ? [2, lanes] : [lanes, tileColumns];
  const multiplyAdds = roundUp(rows, height) * roundUp(columns, width) * depth;
  const packed = (formOfLeft(kernel, tiling) === "packed" ? rows : 0) + columns;
  return batch * (multiplyAdds / multiplyAddsPerCycle + rows * columns * epilogue + (packed * depth) / 2);
}
