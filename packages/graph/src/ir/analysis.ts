import type { Access, Affine, ContractKernel, Kernel, LoopKernel } from "./kernel.ts";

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
  program.instructions.forEach((instruction) => {
    const { op, args } = instruction;
    let after = 0;
    let varies = false;
    for (let arg = 0; arg < args.length; arg++) {
      if (stage[args[arg]] > after) after = stage[args[arg]];
      varies ||= perPoint[args[arg]];
    }
    if (op === "load" || op === "gather") varies ||= movesInRow(loads[instruction.ref]);
    if (op === "index") varies = movesInRow(indices[instruction.ref]);
    stage.push(op === "reduce" ? after + 1 : after);
    perPoint.push(varies && op !== "reduce");
    if (after >= passes) passes = varies || op === "reduce" ? after + 1 : after;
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

const bufferOf = ({ buffer }: { buffer: number }): number => buffer;
const ids = (...accesses: { buffer: number }[]): number[] => accesses.map(bufferOf);

/** The buffers that a kernel reads and writes, with repeats. */
export function buffersOf(kernel: Kernel): { reads: number[]; writes: number[] } {
  switch (kernel.kind) {
    case "loop":
      return { reads: kernel.loads.map(bufferOf), writes: kernel.stores.map(bufferOf) };
    case "contract":
      return { reads: ids(kernel.left, kernel.right, ...kernel.loads), writes: kernel.stores.map(bufferOf) };
    case "group":
    case "repeat": {
      const each = kernel.members.map(buffersOf);
      return { reads: each.flatMap(({ reads }) => reads), writes: each.flatMap(({ writes }) => writes) };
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

/** An access or an index with other strides. All come out with the same fields, which keeps the compiler quick. */
export function withStrides<A extends Affine>(affine: A, strides: readonly number[]): A {
  const { buffer, offset, shift, format, scales } = affine as Affine & Partial<Access>;
  return { buffer, offset, strides, shift, format, scales } as Affine as A;
}

type Change<Part> = <P extends Part>(part: P) => P;

/** The fields of each kind of kernel that hold operands: one, a list, or several by name. */
const OPERANDS: { readonly [K in Kernel as K["kind"]]: readonly (keyof K)[] } = {
  loop: ["loads", "stores"],
  contract: ["left", "right", "loads", "stores"],
  group: [],
  repeat: [],
  scan: ["source", "target"],
  sort: ["source", "target"],
  scatter: ["source", "index", "target"],
  attention: ["loads", "stores"],
  custom: ["inputs", "output"],
};

/**
 * The kernel with each of its operands changed by `move`, and its indices and then itself by `also`. It is the same
 * object if none of them changes.
 */
export function withAccesses<K extends Kernel>(
  kernel: K,
  move: Change<{ buffer: number }>,
  also: Change<object> = (part) => part,
): K {
  const moved = (old: object): object => ("buffer" in old ? move(old as Access) : withChanges(old, moved));
  const changes = (field: string, old: object): object => {
    if (field === "members") return withChanges(old, (member) => withAccesses(member as LoopKernel, move, also));
    return field === "indices" ? withChanges(old, also) : moved(old);
  };
  let result = kernel as object as Record<string, object | undefined>;
  for (const field of ["members", "indices", ...OPERANDS[kernel.kind]]) {
    const old = result[field];
    const now = old && changes(field, old);
    if (now === old) continue;
    if (result === (kernel as object)) result = Object.assign({}, result);
    result[field] = now;
  }
  return also(result as object as K);
}

/** Of a list or a record, which is itself if no item changes. */
function withChanges(items: object, change: (item: object) => object): object {
  const old: object[] = Array.isArray(items) ? items : Object.values(items);
  const now = old.map((item) => change(item));
  if (now.every((item, i) => item === old[i])) return items;
  return old === items ? now : Object.fromEntries(Object.keys(items).map((name, i) => [name, now[i]]));
}

/** How many different buffers a kernel uses. */
export function countBuffers(kernel: Kernel): number {
  const { reads, writes } = buffersOf(kernel);
  return new Set(reads.concat(writes)).size;
}
