import { type Access, type ContractKernel, contractionAxes } from "@kindling/graph";
import { clamp, itemsPerTask, product } from "../../codegen/sizes.ts";
import type { Target } from "../../codegen/target.ts";
import { type BlockSizes, chooseBlockSizes } from "./blocks.ts";
import { arrangeProduct, type ProductPartition, pick } from "./epilogue.ts";
import { isPacked, type LeftForm } from "./micro-kernel.ts";
import { axisList } from "./offsets.ts";
import { asDepthwise, extentsOf, type Orientation } from "./orientation.ts";
import { unitOf } from "./reader.ts";
import { tilingOf } from "./tiling.ts";

/**
 * Where runs of columns are stored between each other, as a filter's taps are, each cache line is written many times.
 * Rows tend to be a power of 2 apart, so only a few of them stay in cache meanwhile.
 */
const INTERLEAVED_ROWS = 4;

export interface Operand {
  readonly access: Access;
  /** From place to place, for the parts and then each batch axis. */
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

/** A *unit* is one block of rows by one block of columns. */
export interface ContractPartition extends ProductPartition {
  readonly left: Operand;
  readonly right: Operand;
  readonly leftForm: LeftForm;
  /** Whether rows and columns change places in the epilogue. */
  readonly transposes: boolean;
  readonly bfloat16: boolean;
  readonly rows: Blocked;
  readonly columns: Blocked;
  readonly depth: Blocked;
  readonly units: Blocked;
  readonly partDepth: number;
  /** How many rows of a strip go through the epilogue together. */
  readonly epilogueRows: number;
  readonly scratch: BlockSizes["scratch"];
}

export function partitionContraction(orientation: Orientation, target: Target): ContractPartition {
  const tiling = tilingOf(target);
  const { kernel, axes, leftForm, transposes, cycles, groupWidth } = orientation;
  const { sizes, body } = arrangeProduct(kernel, axes, transposes);
  const lineSizes = groupWidth ? { ...sizes, columns: [product(sizes.columns) / groupWidth, groupWidth] } : sizes;
  const operand = (access: Access, lines: "rows" | "columns"): Operand => ({
    access,
    batchStrides: [0, ...pick(access.strides, axes.batch).map((stride) => unitOf(access.format) * stride)],
    lines: axisList(lineSizes[lines], pick(access.strides, axes[lines]), unitOf(access.format)),
    depth: axisList(sizes.depth, pick(access.strides, axes.depth), unitOf(access.format)),
  });

  const [batch, rows, columns, depth] = [sizes.batch, sizes.rows, sizes.columns, sizes.depth].map(product);
  const partDepth = kernel.parts ? kernel.parts.length * product(sizes.depth.slice(1)) : depth;
  const packsLeft = isPacked(leftForm);
  const blocks = chooseBlockSizes(
    { batch, rows, columns, depth: partDepth, cycles, packsLeft },
    target.threads,
    tiling,
  );
  const units = batch * Math.ceil(rows / blocks.rows) * Math.ceil(columns / blocks.columns);
  const interleaves = sizes.columns.length > 1 && body.stores.some(({ strides }) => strides[strides.length - 1] > 1);
  const unitsPerTask = itemsPerTask(units, cycles / units);
  return {
    body,
    left: operand(kernel.left, "rows"),
    right: operand(kernel.right, "columns"),
    leftForm,
    transposes,
    bfloat16: Boolean(kernel.bfloat16),
    sizes,
    rows: { total: rows, block: blocks.rows },
    columns: { total: columns, block: blocks.columns },
    depth: { total: depth, block: blocks.depth },
    units: { total: units, block: unitsPerTask },
    partDepth,
    epilogueRows: interleaves ? INTERLEAVED_ROWS : tiling.stripRows,
    scratch: blocks.scratch,
    tasks: Math.ceil(units / unitsPerTask),
    cycles,
  };
}

/** A product is split when it is deep, and too small to cut into enough blocks that are still worth packing. */
export function splitContraction(kernel: ContractKernel, depthwise = asDepthwise(kernel)): number {
  const axes = depthwise?.axes ?? contractionAxes(kernel);
  const [batch, rows, columns, depth] = extentsOf(depthwise?.kernel ?? kernel, axes);
  if (batch * Math.ceil(rows / 64) * Math.ceil(columns / 64) >= 16 || depth < 2048) return 1;
  // Parts that shared cache lines, as a filter's rows do, would each read all of the operand.
  const [outer, ...inner] = axes.depth;
  const interleaves = ({ strides }: Access): boolean =>
    Math.abs(strides[outer]) < 16 && inner.some((axis) => Math.abs(strides[axis]) > Math.abs(strides[outer]));
  if (interleaves(kernel.right) && columns >= 256) return 1;
  const worthwhile = Math.min(depth / 512, (batch * rows * columns * depth) / 500_000);
  return clamp(2 ** Math.floor(Math.log2(worthwhile)), 1, Math.min(32, kernel.sizes[outer]));
}

/** Whether an operand is reused enough for packing it to pay. */
export function isMatrixProduct(kernel: ContractKernel): boolean {
  const axes = contractionAxes(kernel);
  const [, rows, columns] = extentsOf(kernel, axes);
  return (
    (axes.depth.length > 0 && rows > 1 && columns > 1 && rows * columns >= 16) || asDepthwise(kernel) !== undefined
  );
}
