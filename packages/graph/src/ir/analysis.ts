import type { ContractKernel, Kernel, LoopKernel } from "./kernel.ts";

/** When the values of a loop kernel are known. */
export interface Stages {
  /** For each instruction, whether it varies within a row. The others have one value for the row. */
  readonly perPoint: readonly boolean[];
  /** For each instruction, how many passes over the row must end first. A `reduce` in stage s is summed in pass s - 1. */
  readonly stage: readonly number[];
  /** For each store, whether it is written at every point, in the pass numbered like its value's stage. */
  readonly storesPerPoint: readonly boolean[];
  /** Passes over each row; 0 for a map. */
  readonly passes: number;
}

/** Sorts a loop kernel's values by when they can be computed. */
export function stagesOf({ program, reduced, loads, indices, stores }: LoopKernel): Stages {
  const movesInRow = ({ strides }: { strides: readonly number[] }): boolean =>
    strides.some((stride, axis) => reduced[axis] && stride !== 0);
  const perPoint: boolean[] = [];
  const stage: number[] = [];
  let passes = 0;
  program.instructions.forEach((instruction, i) => {
    const { op, args } = instruction;
    stage[i] = Math.max(0, ...args.map((arg) => stage[arg])) + (op === "reduce" ? 1 : 0);
    perPoint[i] = op !== "reduce" && args.some((arg) => perPoint[arg]);
    if (op === "load" || op === "gather") perPoint[i] ||= movesInRow(loads[instruction.ref]);
    if (op === "index") perPoint[i] = movesInRow(indices[instruction.ref]);
    passes = Math.max(passes, stage[i] + (perPoint[i] ? 1 : 0));
  });
  const storesPerPoint = stores.map(movesInRow);
  program.results.forEach((result, i) => {
    if (storesPerPoint[i]) passes = Math.max(passes, stage[result] + 1);
  });
  return { perPoint, stage, storesPerPoint, passes };
}

/** A contraction's axes by role, each outermost first. */
export interface ContractionAxes {
  readonly batch: readonly number[];
  readonly rows: readonly number[];
  readonly columns: readonly number[];
  readonly depth: readonly number[];
}

/** Sorts a contraction's axes into batch, rows, columns and depth. */
export function contractionAxes({ reduced, left, right }: ContractKernel): ContractionAxes {
  const axes: Record<keyof ContractionAxes, number[]> = { batch: [], rows: [], columns: [], depth: [] };
  reduced.forEach((isReduced, axis) => {
    if (isReduced) axes.depth.push(axis);
    else if (left.strides[axis] === 0) axes.columns.push(axis);
    else if (right.strides[axis] === 0) axes.rows.push(axis);
    else axes.batch.push(axis);
  });
  return axes;
}

/** The buffers that a kernel reads and writes, with repeats. */
export function buffersOf(kernel: Kernel): { reads: number[]; writes: number[] } {
  const ids = (...accesses: { buffer: number }[]): number[] => accesses.map(({ buffer }) => buffer);
  switch (kernel.kind) {
    case "loop":
      return { reads: ids(...kernel.loads), writes: ids(...kernel.stores) };
    case "contract":
      return { reads: ids(kernel.left, kernel.right, ...kernel.loads), writes: ids(...kernel.stores) };
    case "group": {
      const all = kernel.members.map(buffersOf);
      return { reads: all.flatMap(({ reads }) => reads), writes: all.flatMap(({ writes }) => writes) };
    }
    case "scan":
    case "sort":
      return { reads: ids(kernel.source), writes: ids(kernel.target) };
    case "scatter":
      return { reads: ids(kernel.source, kernel.index, kernel.target), writes: ids(kernel.target) };
    case "attention":
      return { reads: ids(...Object.values(kernel.loads)), writes: ids(...Object.values(kernel.stores)) };
    case "custom":
      return { reads: ids(...kernel.inputs), writes: ids(kernel.output) };
  }
}
