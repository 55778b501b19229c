import { type Access, BLOCK, type ContractionAxes, type ContractKernel, contractionAxes } from "@kindling/graph";
import { int } from "../../builder/int.ts";
import { coordinatesOf, offsetBy, spanOf } from "../../codegen/iteration.ts";
import { type GeneratedKernel, KernelBuilder, type PartitionedKernel } from "../../codegen/kernel-builder.ts";
import { clamp, evenSpan, itemsPerTask, product, roundUp, widthOf } from "../../codegen/sizes.ts";
import type { Target } from "../../codegen/target.ts";
import {
  arrangeProduct,
  Epilogue,
  type EpilogueClass,
  epilogueClassOf,
  type ProductPartition,
  pick,
} from "./epilogue.ts";
import { extentsOf } from "./orientation.ts";
import { originOf, unitOf } from "./reader.ts";
import { multiplyAlongColumns, multiplyAlongDepth, type SkinnyForm } from "./skinny-loops.ts";

const MIN_COLUMNS = 32;
const MIN_RUN = 128;
/** A unit's sums should stay in the first cache. */
const MAX_SUMS = 6144;
/** Deeper sums are better cut into parts, for threads and for accuracy. */
const MAX_DEPTH = { depth: 32_768, columns: 8192 };
/** A matrix of this many elements comes from beyond a core's own cache. */
const LARGE = 2 ** 19;
const BYTES_PER_CYCLE = 6;
/** A task's runs of memory must be long, but there must be a few for each thread. */
const MOST_TASK_CYCLES = 100_000;

/** A few rows by a matrix, which is the right operand. Each group of axes moves through its operands as one. */
export interface Skinny {
  readonly kernel: ContractKernel;
  readonly axes: ContractionAxes;
  /** The way that the matrix's memory runs. */
  readonly along: "depth" | "columns";
}

interface SkinnyOperand {
  readonly access: Access;
  /** From place to place. */
  readonly batchStrides: readonly number[];
  readonly lineStride: number;
  readonly depthStride: number;
}

interface SkinnyPartition extends ProductPartition {
  readonly left: SkinnyOperand;
  readonly right: SkinnyOperand;
  /** How many columns a unit has, and how many units a task. */
  readonly block: number;
  readonly units: number;
  readonly unitsPerTask: number;
}

/**
 * With few rows, the time goes to fetching the matrix, and packing it would take as long again. So it is read once,
 * where it lies, and decoded in registers. This gives such a product with its matrix on the right.
 */
export function asSkinny(given: ContractKernel, target: Target): Skinny | undefined {
  // This form sums in another order, so WebAssembly must choose it alike on every processor.
  const height = target.machineCode ? tallestOf(target) : 2;
  for (const turned of [given, { ...given, left: given.right, right: given.left }]) {
    const natural = contractionAxes(turned);
    const [, rows, columns, depth] = extentsOf(turned, natural);
    const mostRows = height * (columns * depth < LARGE ? 4 : 8);
    if (given.parts || rows > mostRows || columns < MIN_COLUMNS || depth < 2) continue;
    const kernel = natural.rows.length > 0 ? turned : withOneRow(turned);
    const axes = natural.rows.length > 0 ? natural : { ...natural, rows: [turned.sizes.length] };
    const { left, right, sizes, stores } = kernel;
    const steps = [
      [left, axes.rows],
      [left, axes.depth],
      [right, axes.columns],
      [right, axes.depth],
    ] as const;
    const [rowStep, leftStep, columnStep, rightStep] = steps.map(([access, group]) =>
      strideAcross(access, group, sizes),
    );
    // A pointer does not wrap around, so no offset from it may be negative.
    if (![rowStep, leftStep, columnStep, rightStep].every((step) => step >= 0) || left.scales) continue;
    const runs = columnStep === 1 ? axes.columns : axes.depth;
    const isAligned = (step: number, axis: number): boolean => runs.includes(axis) || step % BLOCK === 0;
    const inBlocks =
      right.offset % BLOCK === 0 && product(pick(sizes, runs)) % BLOCK === 0 && right.strides.every(isAligned);
    if (right.scales && !inBlocks) continue;
    const along = columnStep === 1 ? "columns" : "depth";
    const isDense = along === "columns" || (leftStep === 1 && rightStep === 1);
    // Several rows must also beat the packed product, which is better at short runs and at strided results.
    const storesInOrder = stores[0].strides[axes.columns[axes.columns.length - 1]] === 1;
    const isLong = product(pick(sizes, runs)) >= (rows === 1 ? BLOCK : MIN_RUN);
    if (isDense && storesInOrder && isLong && depth <= MAX_DEPTH[along]) return { kernel, axes, along };
  }
  return undefined;
}

export function skinnyKernel({ kernel, axes, along }: Skinny, target: Target): PartitionedKernel<SkinnyPartition> {
  const { sizes, left, right } = kernel;
  const [batch, rows, columns, depth] = extentsOf(kernel, axes);
  const operand = (access: Access, lines: readonly number[]): SkinnyOperand => {
    const unit = unitOf(access.format);
    return {
      access,
      batchStrides: [0, ...pick(access.strides, axes.batch).map((stride) => unit * stride)],
      lineStride: unit * strideAcross(access, lines, sizes),
      depthStride: unit * strideAcross(access, axes.depth, sizes),
    };
  };
  const cyclesPerColumn =
    depth * Math.max(widthOf(right) / BYTES_PER_CYCLE, (rows + (right.scales ? 6 : 2)) / (2 * target.lanes));
  const share = columns / Math.ceil(target.threads / batch);
  // Blocks divide a thread's share evenly, so that all threads end together.
  const wanted =
    along === "depth" ? share / Math.max(2, Math.ceil((share * cyclesPerColumn) / MOST_TASK_CYCLES)) : share;
  const limit = clamp(wanted, BLOCK, Math.max(256, MAX_SUMS / rows));
  const block = evenSpan(columns, limit, along === "depth" ? BLOCK / 2 : BLOCK);
  const units = batch * Math.ceil(columns / block);
  const unitsPerTask = itemsPerTask(units, block * cyclesPerColumn);
  const partition = {
    ...arrangeProduct(kernel, axes, false),
    left: operand(left, axes.rows),
    right: operand(right, axes.columns),
    block,
    units,
    unitsPerTask,
    tasks: Math.ceil(units / unitsPerTask),
    cycles: batch * columns * cyclesPerColumn,
  };
  const form: SkinnyForm = {
    height: Math.ceil(rows / Math.ceil(rows / tallestOf(target))),
    left: left.format ?? "f32",
    right: right.format ?? "f32",
    bfloat16: Boolean(kernel.bfloat16),
  };
  const epilogue = epilogueClassOf(partition);
  return {
    key: `skinny ${along} ${Object.values(form)} ${epilogue.key}`,
    target,
    partition,
    generate: () => generate(along, form, epilogue, target),
  };
}

function generate(
  along: Skinny["along"],
  form: SkinnyForm,
  shape: EpilogueClass,
  target: Target,
): GeneratedKernel<SkinnyPartition> {
  const kernel = new KernelBuilder<SkinnyPartition>(target);
  const { fn, scratch } = kernel;
  const epilogue = new Epilogue(kernel, shape);
  const [rows, allColumns, depth] = (["rows", "columns", "depth"] as const).map((group) =>
    kernel.int(({ sizes }) => product(sizes[group])),
  );
  const [block, allUnits, unitsPerTask] = (["block", "units", "unitsPerTask"] as const).map((name) =>
    kernel.int((partition) => partition[name]),
  );
  const pitch = kernel.int((partition) => 4 * (roundUp(partition.block, BLOCK) + BLOCK / 2));
  const blocks = kernel.int((partition) => Math.ceil(product(partition.sizes.columns) / partition.block));
  const units = spanOf(fn, kernel.task, unitsPerTask, allUnits);
  fn.for(units.start, units.end, 1, (unit) => {
    const batch = coordinatesOf(fn, unit, [...epilogue.sizes("batch"), blocks]);
    const columns = spanOf(fn, batch.pop() ?? int(0), block, allColumns);
    const [left, right] = (["left", "right"] as const).map((side) => {
      const origin = originOf(kernel, form[side], (partition) => partition[side].access);
      const [lineStride, depthStride] = (["lineStride", "depthStride"] as const).map((name) =>
        kernel.int((partition) => partition[side][name]),
      );
      const strides = batch.map((_, axis) => kernel.int((partition) => partition[side].batchStrides[axis]));
      const place = offsetBy(origin.place, batch, strides).add(side === "right" ? columns.start.mul(lineStride) : 0);
      return [place, lineStride, depthStride, ...origin.blocks];
    });
    const multiply = (along === "depth" ? multiplyAlongDepth : multiplyAlongColumns)(target, form);
    fn.call(multiply, scratch, pitch, rows, columns.count, depth, ...left, ...right);
    const allRows = { start: int(0), end: rows, count: rows };
    epilogue.within(batch, () => epilogue.run(scratch, pitch, ["rows", allRows], ["columns", columns]));
  });
  return kernel.finish();
}

/** A tile's sums take half of the registers. */
function tallestOf({ vectorRegisters }: Target): number {
  return vectorRegisters / 8;
}

/** The one stride of a group of axes that an access crosses as one, or else NaN. */
export function strideAcross({ strides }: Access, axes: readonly number[], sizes: readonly number[]): number {
  const joins = axes.every((axis, i) => i === 0 || strides[axes[i - 1]] === strides[axis] * sizes[axis]);
  return joins ? strides[axes[axes.length - 1]] : Number.NaN;
}

function withOneRow(kernel: ContractKernel): ContractKernel {
  const longer = <A extends { strides: readonly number[] }>(affine: A): A => ({
    ...affine,
    strides: [...affine.strides, 0],
  });
  const { sizes, reduced, left, right, loads, stores, indices } = kernel;
  return {
    ...kernel,
    sizes: [...sizes, 1],
    reduced: [...reduced, false],
    left: longer(left),
    right: longer(right),
    loads: loads.map(longer),
    stores: stores.map(longer),
    indices: indices.map(longer),
  };
}
