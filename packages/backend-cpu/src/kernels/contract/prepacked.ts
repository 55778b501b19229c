import { type ContractKernel, contractionAxes, denseStrides, type LoopKernel } from "@kindling/graph";
import { type PartitionedKernel, WORKSPACE } from "../../codegen/kernel-builder.ts";
import { roundUp } from "../../codegen/sizes.ts";
import type { Target } from "../../codegen/target.ts";
import { contractKernel } from "./contract-kernel.ts";
import { copyKernel } from "./copy-operand.ts";
import { pick } from "./epilogue.ts";
import { extentsOf, orient, readsInPlace } from "./orientation.ts";
import { strideAcross } from "./skinny.ts";
import { tilingOf } from "./tiling.ts";

/** With more rows, packing is too small a part of the work to be worth any memory. */
const MAX_ROWS = 512;

/** A product whose weights have been packed whole, into what stands for the workspace. */
export interface Prepacked {
  /** Equal where the same buffer is packed alike. */
  readonly key: string;
  readonly bytes: number;
  copies(): LoopKernel[];
  readonly product: PartitionedKernel;
}

/**
 * The same product with its operand in `buffer` in panels of the whole depth. That is in the order which the plain
 * product sums in, so the two give the same bits.
 */
export function prepack(given: ContractKernel, buffer: number, target: Target): Prepacked | undefined {
  const tiling = tilingOf(target);
  const { lanes, tileColumns } = tiling;
  const plain = orient(given, tiling);
  const kernel = given.right.buffer === buffer ? given : { ...given, left: given.right, right: given.left };
  const { right, sizes, stores } = kernel;
  const axes = { ...contractionAxes(kernel), depth: plain.axes.depth };
  const [batch, rows, columns, depth] = extentsOf(kernel, axes);
  const step = strideAcross(right, axes.columns, sizes);
  const isSimple = batch === 1 && plain.kernel.sizes === sizes && step > 0 && columns % Math.max(lanes, 8) === 0;
  if (!isSimple || rows > MAX_ROWS || stores[0].strides[axes.columns[axes.columns.length - 1]] !== 1) return undefined;

  const depthSizes = pick(sizes, axes.depth);
  const from = [tileColumns * step, ...pick(right.strides, axes.depth), step];
  const to = denseStrides([1, ...depthSizes, tileColumns]);
  const whole = Math.floor(columns / tileColumns);
  const copy = (first: number, panels: number, width: number): LoopKernel =>
    copyKernel(
      [panels, ...depthSizes, width],
      { ...right, offset: right.offset + first * from[0], strides: from },
      { ...WORKSPACE, offset: first * to[0], strides: to },
    );
  const packed = { ...kernel, right: { ...right, buffer: WORKSPACE.buffer, offset: 0 } };
  const leftForm = readsInPlace(packed, axes, tiling) ? "inPlace" : "packed";
  return {
    key: `${tileColumns} ${right.offset} ${from} ${depthSizes} ${columns}`,
    bytes: 4 * depth * roundUp(columns, tileColumns),
    copies: () =>
      [copy(0, whole, tileColumns), copy(whole, 1, columns % tileColumns)].filter((it) => !it.sizes.includes(0)),
    product: contractKernel({ ...plain, kernel: packed, axes, leftForm, transposes: false, isPrepacked: true }, target),
  };
}
