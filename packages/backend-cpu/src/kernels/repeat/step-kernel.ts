import type { Step } from "@kindling/graph";
import { type Int, type IntLike, i32, int } from "../../builder/int.ts";
import { BodyAnalysis } from "../../codegen/body-analysis.ts";
import { type BodyPattern, patternKey, patternOf } from "../../codegen/body-pattern.ts";
import { Evaluator } from "../../codegen/evaluator.ts";
import { coordinatesOf, spanOf } from "../../codegen/iteration.ts";
import {
  type GeneratedKernel,
  KernelBuilder,
  type PartitionedKernel,
  WORKSPACE,
} from "../../codegen/kernel-builder.ts";
import { CACHE_LINE } from "../../codegen/memory-map.ts";
import type { Target } from "../../codegen/target.ts";
import type { Span } from "../contract/epilogue.ts";
import { type Area, areasOf, MAX_COLUMNS, tilingOf } from "../contract/tiling.ts";
import { partitionStep, type StepPartition } from "./partition.ts";

const PITCH = 4 * MAX_COLUMNS + CACHE_LINE;

/**
 * A repeat's product and map as one kernel, if they suit that. The sums never leave a thread's scratch, and from step
 * to step a thread keeps its columns, and so its share of the weights in its cache.
 */
export function stepKernel(step: Step, steps: number, target: Target): PartitionedKernel<StepPartition> | undefined {
  const partition = partitionStep(step, steps, target);
  if (!partition) return undefined;
  const { body, gates, columns } = partition;
  const [sums] = step.kernels[0].stores;
  const gateOfLoad = body.loads.map(({ buffer, offset }) => {
    const gate = (offset - sums.offset) / columns.total;
    return buffer === sums.buffer && gate >= 0 && gate < gates ? gate : undefined;
  });
  return {
    key: `step ${gateOfLoad} ${patternKey(body)}`,
    target,
    partition,
    generate: () => generate(patternOf(body), gateOfLoad, target),
  };
}

function generate(
  pattern: BodyPattern,
  gateOfLoad: readonly (number | undefined)[],
  target: Target,
): GeneratedKernel<StepPartition> {
  const kernel = new KernelBuilder<StepPartition>(target);
  const { fn } = kernel;
  const analysis = new BodyAnalysis(pattern, [false, false, false]);
  const values = new Evaluator(kernel, analysis);
  const rowBlocks = kernel.int(({ rows }) => Math.ceil(rows.total / rows.block));
  const [columnGroup, rowBlock] = coordinatesOf(fn, toAndFro(kernel), [kernel.task, rowBlocks]);
  const span = (name: "rows" | "columns", index: Int): Span => {
    const [block, total] = (["block", "total"] as const).map((field) => kernel.int((each) => each[name][field]));
    return spanOf(fn, index, block, total);
  };
  const rows = span("rows", rowBlock);
  const { results } = analysis;
  // A gate feeds a state, which feeds another activation. Only AVX-512 has the registers for two such chains.
  const sideBySide = target.machineCode === "avx512";
  const runBlock = (step: Int, columnBlock: Int): void => {
    const columns = span("columns", columnBlock);
    const sums = multiply(kernel, step, rows, columns, columnBlock);
    fn.for(rows.start, rows.end, 1, (row) =>
      values.within(row, () => {
        const first = fn.let(sums.add(row.sub(rows.start).mul(PITCH)).sub(columns.start.shl(2)));
        for (const [position, instruction] of analysis.instructions.entries()) {
          const gate = instruction.op === "load" ? gateOfLoad[instruction.ref] : undefined;
          if (gate !== undefined) values.supplyInScratch(position, fn.let(first.add(columns.count.mul(4 * gate))));
        }
        values.sweep(columns, { roots: results, stores: [...results.keys()], sideBySide });
      }),
    );
  };
  const [steps, columnBlocks] = (["steps", "columnBlocks"] as const).map((name) => kernel.int((each) => each[name]));
  fn.for(0, steps, 1, (step) =>
    values.within(step, () => fn.for(columnGroup, columnGroup.add(columnBlocks), 1, (block) => runBlock(step, block))),
  );
  return kernel.finish();
}

/**
 * The task to do in place of this one. At odd steps a thread goes through its share backwards, so as to start with the
 * weights that are still in its cache.
 */
function toAndFro(kernel: KernelBuilder<StepPartition>): Int {
  const {
    fn,
    task,
    target: { threads },
  } = kernel;
  const tasks = kernel.int((each) => each.tasks);
  const share = fn.let(task.mul(threads).div(tasks));
  const [start, end] = [share, share.add(1)].map((each) =>
    each
      .mul(tasks)
      .add(threads - 1)
      .div(threads),
  );
  return fn.let(stepsDone(kernel).and(1).select(start.add(end).sub(1).sub(task), task));
}

function stepsDone(kernel: KernelBuilder<StepPartition>): Int {
  return kernel.int(() => ({ number: 0 }));
}

/**
 * Gives rows of sums in scratch, in which the gates follow one another. The first step packs the weights into the
 * workspace; tasks that share some write the same bytes.
 */
function multiply(kernel: KernelBuilder<StepPartition>, step: Int, rows: Span, columns: Span, columnBlock: Int): Int {
  const { fn, scratch } = kernel;
  const tiling = tilingOf(kernel.target);
  const area = (name: Area): Int => scratch.add(areasOf(tiling)[name]);
  const [axes, sums] = [area("packedRight"), area("packedRight").add(CACHE_LINE)];
  /** The axes are sizes and steps in bytes, innermost first. */
  const fillOffsets = (table: Area, start: IntLike, count: Int, ...words: Int[]): void => {
    for (const [i, word] of words.entries()) fn.do(i32.store(axes, word, 4 * i));
    fn.call("fillOffsets", area(table), axes, start, count);
  };
  const stride = (side: "left" | "right", axis: number): Int => kernel.int((each) => 4 * each[side].strides[axis]);
  const [firstLeft, right] = (["left", "right"] as const).map((side) => kernel.address((each) => each[side]));
  const left = fn.let(firstLeft.add(step.mul(stride("left", 0))));
  const [allDepth, depthBlock] = (["total", "block"] as const).map((field) => kernel.int(({ depth }) => depth[field]));
  const [gates, blockBytes] = (["gates", "blockBytes"] as const).map((name) => kernel.int((each) => each[name]));
  const depthBlocks = kernel.int(({ depth }) => Math.ceil(depth.total / depth.block));
  const panels = fn.variable(kernel.address(() => WORKSPACE).add(columnBlock.mul(depthBlocks).mul(blockBytes)));
  const lines = fn.let(columns.count.mul(gates));
  const isFirstStep = stepsDone(kernel).add(step).eq(0);

  fillOffsets("rowOffsets", rows.start, rows.count, rows.end, stride("left", 1));
  fn.for(0, allDepth, depthBlock, (k) => {
    const depth = fn.let(allDepth.sub(k).min(depthBlock));
    fn.if(isFirstStep, () => {
      const pitch = stride("right", 2);
      fillOffsets(
        "columnOffsets",
        0,
        lines,
        columns.count,
        pitch,
        gates,
        pitch.mul(kernel.int((each) => each.columns.total)),
      );
      fillOffsets("rightDepthOffsets", k, depth, allDepth, stride("right", 3));
      const first = right.add(columns.start.mul(pitch));
      fn.call("packRight", panels, first, area("columnOffsets"), lines, area("rightDepthOffsets"), depth);
    });
    fillOffsets("leftDepthOffsets", k, depth, allDepth, int(4));
    const inPlace = tiling.readsLeftInPlace;
    if (!inPlace)
      fn.call("packLeft", area("packedLeft"), left, area("rowOffsets"), rows.count, area("leftDepthOffsets"), depth);
    const strip = [inPlace ? left : area("packedLeft"), rows.count];
    const tables = [area("rowOffsets"), area("leftDepthOffsets")];
    fn.call(inPlace ? "multiplyInPlace" : "multiply", sums, PITCH, ...strip, panels, lines, depth, k.ne(0), ...tables);
    panels.set(panels.add(blockBytes));
  });
  return sums;
}
