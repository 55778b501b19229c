import type { AttentionKernel } from "./attention.ts";
import type { Format } from "./formats.ts";
import type { Program } from "./program.ts";
import type { ScalarType } from "./scalar-ops.ts";

/** `offset + Σ coordinate[axis] * strides[axis]`, with a stride for each axis of the kernel: any integer. */
export interface Affine {
  readonly offset: number;
  readonly strides: readonly number[];
}

/** Where a kernel reads or writes, in elements from the start of one of the plan's buffers. */
export interface Access extends Affine {
  readonly buffer: number;
  /** If set, the run's i32 number at this position is added to the offset. It is a multiple of 4, and of any block. */
  readonly shift?: number;
  /**
   * Set if elements take less than four bytes, which only those of loops and contractions do. A body loads and stores
   * their codes, with zeros above, and its program decodes and encodes them; it never has a format of blocks.
   */
  readonly format?: Format;
  /** For a format of blocks, how many bytes into the buffer its scales start. */
  readonly scales?: number;
}

/** Scalar code, and the lists that its instructions point into. */
export interface Body {
  readonly program: Program;
  readonly loads: readonly Access[];
  /**
   * A store may share its buffer with a load that visits the same addresses at the same points (an update in
   * place), so all loads of a point come before its stores. No two points store to one address.
   */
  readonly stores: readonly Access[];
  readonly indices: readonly Affine[];
  /** Positions in the run's numbers. */
  readonly numbers: readonly number[];
  /** The site that each guard reports. */
  readonly guards: readonly number[];
}

/** The axes that a kernel runs over. No kernel is empty: every size is at least 1, and there is at least one axis. */
export interface Space {
  /** Outermost first, in the order of the kernel's main operand in memory. Axes that could merge have merged. */
  readonly sizes: readonly number[];
  /** For each axis, whether it is reduced. A *row* is all the points that differ only along reduced axes. */
  readonly reduced: readonly boolean[];
  /**
   * Set when the backend's `split` asked for it. The outermost reduced axis is cut into `count` runs of `length`
   * (the last may be shorter, but not empty), each reduced by itself. Run `p` stores its per-row results
   * `p * stride` elements further on. A later kernel combines them.
   */
  readonly parts?: { readonly count: number; readonly length: number; readonly stride: number };
}

/**
 * A map, or maps around reductions over the same axes: elementwise chains, copies, padding, pooling, gathers,
 * sums, softmax, norms and their gradients.
 *
 * A store whose strides are 0 on every reduced axis is written once for each row; the others at every point.
 * `stagesOf` says in which pass over a row each value is known. A kernel needs more than one pass only if its one
 * reduced axis or axes come last; it then has no `parts`, and none of its stores shares a buffer with a load.
 */
export interface LoopKernel extends Space, Body {
  readonly kind: "loop";
}

/**
 * `Σ left * right` over the reduced axes, which come last, then an epilogue at each of the other points: matrix
 * products in any transposition and batching, and all three convolution passes, as overlapping windows.
 *
 * An axis that is not reduced is a column if `left` has stride 0 along it, else a row if `right` has, else a batch
 * axis; `contractionAxes` sorts them. Any of these groups may be empty or have several axes. Both operands are
 * floats of any format, which the backend decodes as it reads them.
 * The epilogue reads the sum as `product`, and has no reduction, gather or guard. No store shares a buffer with an
 * operand or a load. With `parts`, the epilogue only stores the product.
 */
export interface ContractKernel extends Space, Body {
  readonly kind: "contract";
  readonly left: Access;
  readonly right: Access;
  /** Round the operands to float16, and still accumulate in float32. Only if the backend has `float16`. */
  readonly float16: boolean;
  /** The same with bfloat16, on any backend. Products that are subnormal may count as zero. */
  readonly bfloat16?: boolean;
}

/**
 * Independent maps that share one program: an optimizer's update of many parameters. Each has one axis, strides of
 * 0 or 1, and no reduction, gather, guard, index or shift; strides are alike across members. They may run as one
 * launch. `maxBuffers` bounds each member, not the group.
 */
export interface GroupKernel {
  readonly kind: "group";
  readonly members: readonly LoopKernel[];
}

/**
 * A product and then a map, once for each step, as in a recurrent layer. The first axis of both counts the steps, and
 * `stepOf` takes it away. They may read what earlier steps stored, and the map what its own step's product did. Neither
 * has an index, a gather or a guard, and all elements take four bytes.
 */
export interface RepeatKernel {
  readonly kind: "repeat";
  readonly members: readonly [ContractKernel, LoopKernel];
}

/** Kernels that work along the last of their axes, on each line by itself. */
interface LineKernel {
  readonly sizes: readonly number[];
  readonly type: Exclude<ScalarType, "bool">;
  readonly source: Access;
  readonly target: Access;
}

/** The running sum or product, each element included in its own. */
export interface ScanKernel extends LineKernel {
  readonly kind: "scan";
  readonly reducer: "sum" | "prod";
}

/** Writes the i32 positions that sort each line, stably in both directions. NaN is the largest, and -0 equals 0. */
export interface SortKernel extends LineKernel {
  readonly kind: "sort";
  readonly descending: boolean;
}

/**
 * For each `j` along a line, in order: `target[index[j]]` is increased by, or set to, `source[j]`. The target is
 * updated in place, and its lines are `targetLength` long. An index outside them is skipped. For an embedding's
 * gradient `index` has stride 0 on the other axes.
 */
export interface ScatterKernel extends LineKernel {
  readonly kind: "scatter";
  readonly mode: "add" | "set";
  readonly index: Access;
  readonly targetLength: number;
}

/** A user's own code, in the form that the backend documents. Its buffers are dense, row-major and distinct. */
export interface CustomKernel {
  readonly kind: "custom";
  /** The same object for the same code, so that it can key a cache. */
  readonly source: object;
  readonly inputs: readonly CustomBuffer[];
  readonly output: CustomBuffer;
  /** Positions in the run's numbers, each an f32. */
  readonly numbers: readonly number[];
}

/** What a source of `linalg`'s or `fft`'s names as its `kindling_routine`, so that a backend may run code of its own for it. */
export type Routine = "eliminateColumns" | "choleskyRows" | "substitute" | "fourier";

/** A dense, row-major tensor that a custom kernel reads or writes. */
export interface CustomBuffer {
  readonly buffer: number;
  readonly type: ScalarType;
  readonly shape: readonly number[];
}

/** One launch on a device. A backend compiles each of these kinds. */
export type Kernel =
  | LoopKernel
  | ContractKernel
  | GroupKernel
  | RepeatKernel
  | ScanKernel
  | SortKernel
  | ScatterKernel
  | AttentionKernel
  | CustomKernel;
