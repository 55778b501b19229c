import { type Affine, type ContractionAxes, type ContractKernel, contractionAxes } from "@kindling/graph";
import { MIN_LANES } from "../../builder/vector.ts";
import { cyclesPerVector } from "../../codegen/body-pattern.ts";
import { product, roundUp } from "../../codegen/sizes.ts";
import { isPacked, type LeftForm } from "./micro-kernel.ts";
import type { Tiling } from "./tiling.ts";

/** A left operand whose depth steps further than this, in elements, would fall out of the cache if it were not packed. */
const MAX_STEP_IN_PLACE = 64;
/** With more columns than this, each element of the left operand is better used for all of them at once. */
const MAX_DEPTHWISE_COLUMNS = 16;
/** For one element: to pack it, to move it by itself, and to do so across cache lines. */
const CYCLES = { packed: 0.5, strided: 2, acrossLines: 8 };

/** Which operand is the left one, and in what order the axes are walked. */
export interface Orientation {
  readonly kernel: ContractKernel;
  readonly axes: ContractionAxes;
  readonly leftForm: LeftForm;
  /** Whether the sums are transposed, so that the epilogue runs along the rows. */
  readonly transposes: boolean;
  /** In the depthwise form, how many neighbouring columns share the left element of their first. By default 1. */
  readonly groupWidth?: number;
  readonly fold?: Fold;
  /** Whether the right operand is in panels already, each of the whole depth. */
  readonly isPrepacked?: boolean;
  /** An estimate that counts the padding of edge tiles, packing, and how well the epilogue runs. */
  readonly cycles: number;
}

/** Each column takes `width` lanes, for as many neighbours of the left operand. Together they take some `vectors`. */
export interface Fold {
  readonly along: "depth" | "rows";
  readonly width: 2 | 4;
  readonly vectors: number;
}

/** A product in the depthwise form. */
export type SideBySide = Pick<Orientation, "kernel" | "axes" | "groupWidth">;

/**
 * If the operands' elements go together lane by lane, as the channels of a depthwise convolution do: the axes with
 * that one as the columns, and the kernel with the operand that slides on its left.
 */
export function asDepthwise(given: ContractKernel): SideBySide | undefined {
  const lane = contractionAxes(given).batch.find(
    (axis) => given.left.strides[axis] === 1 || given.right.strides[axis] === 1,
  );
  if (lane === undefined || given.sizes[lane] < MIN_LANES) return undefined;
  for (const kernel of [given, { ...given, left: given.right, right: given.left }]) {
    const { left } = kernel;
    const natural = contractionAxes(kernel);
    const [, rows, columns] = extentsOf(kernel, natural);
    const { depth } = natural;
    const isReadable = !left.format && left.strides[lane] === 1 && depth.every((axis) => left.strides[axis] >= 0);
    if (!isReadable || depth.length === 0 || rows < 2 || columns > MAX_DEPTHWISE_COLUMNS) continue;
    const batch = [...natural.batch.filter((axis) => axis !== lane), ...natural.columns];
    return { kernel, axes: { batch, rows: natural.rows, columns: [lane], depth } };
  }
  return undefined;
}

/** The quickest way, which may be one of `others`. */
export function orient(
  kernel: ContractKernel,
  tiling: Tiling,
  depthwise = asDepthwise(kernel),
  others: readonly Orientation[] = [],
): Orientation {
  if (depthwise) {
    const orientation = { ...depthwise, leftForm: "depthwise", transposes: false } as const;
    return { ...orientation, cycles: cyclesOf(orientation, tiling) };
  }
  const kernels = [kernel, { ...kernel, left: kernel.right, right: kernel.left }];
  // Transposing pays where it saves packing a large operand, which only one that is read in place does.
  const ways = tiling.readsLeftInPlace ? [false, true] : [false];
  const candidates = ways.flatMap((transposes) => kernels.map((each) => arrange(each, transposes, tiling)));
  return candidates.concat(others).reduce((best, other) => (other.cycles < best.cycles ? other : best));
}

export function extentsOf({ sizes }: ContractKernel, { batch, rows, columns, depth }: ContractionAxes): number[] {
  return [batch, rows, columns, depth].map((group) => product(group.map((axis) => sizes[axis])));
}

export function readsInPlace({ left, bfloat16 }: ContractKernel, { depth }: ContractionAxes, tiling: Tiling): boolean {
  const step = Math.min(...depth.map((axis) => left.strides[axis]));
  // A pointer does not wrap around, so no offset from it may be negative.
  return tiling.readsLeftInPlace && !left.format && !bfloat16 && step >= 0 && step <= MAX_STEP_IN_PLACE;
}

function arrange(given: ContractKernel, transposes: boolean, tiling: Tiling): Orientation {
  const [kernel, natural] = transposes ? [given, contractionAxes(given)] : inOrderOfStore(given, tiling.lanes);
  const inPlace = readsInPlace(kernel, natural, tiling);
  const axes = inPlace ? inOrderOfRight(kernel, natural) : natural;
  const packed = kernel.bfloat16 && tiling.hasPairs ? "paired" : "packed";
  const leftForm = inPlace ? "inPlace" : packed;
  return { kernel, axes, transposes, leftForm, cycles: cyclesOf({ kernel, axes, transposes, leftForm }, tiling) };
}

/** A left operand that is read in place may go in any order, so the depth follows the right one's, which packs best. */
function inOrderOfRight({ right: { strides }, parts }: ContractKernel, axes: ContractionAxes): ContractionAxes {
  if (axes.columns.some((axis) => strides[axis] === 1)) return axes;
  const fixed = axes.depth.slice(0, parts ? 1 : 0);
  const sorted = axes.depth.slice(fixed.length).sort((a, b) => Math.abs(strides[b]) - Math.abs(strides[a]));
  return { ...axes, depth: [...fixed, ...sorted] };
}

/**
 * A convolution's weight gradient is computed with its channels innermost, and stored with its taps innermost. So that
 * each stretch of it is written whole while it is in cache, the last column axis is cut into vectors, and goes outside
 * the axes that are stored closer together.
 */
function inOrderOfStore(kernel: ContractKernel, lanes: number): [ContractKernel, ContractionAxes] {
  const axes = contractionAxes(kernel);
  const lane = axes.columns.at(-1) ?? 0;
  const { strides } = kernel.stores[0];
  const closer = axes.columns.filter((axis) => strides[axis] < strides[lane]);
  if (closer.length === 0 || kernel.sizes[lane] % lanes !== 0 || kernel.sizes[lane] === lanes) return [kernel, axes];

  const cut = <A extends Affine>(affine: A): A => ({
    ...affine,
    strides: [lanes * affine.strides[lane], ...affine.strides],
  });
  const { left, right, loads, stores, indices, sizes, reduced } = kernel;
  const split = {
    ...kernel,
    sizes: [sizes[lane] / lanes, ...sizes.with(lane, lanes)],
    reduced: [false, ...reduced],
    left: cut(left),
    right: cut(right),
    loads: loads.map(cut),
    stores: stores.map(cut),
    indices: indices.map(cut),
  };
  return [split, contractionAxes(split)];
}

export function cyclesOf(
  { kernel, axes, leftForm, transposes, fold }: Omit<Orientation, "cycles">,
  tiling: Tiling,
): number {
  const [batch, rows, columns, depth] = extentsOf(kernel, axes);
  const lane = (transposes ? axes.rows : axes.columns).at(-1);
  if (lane === undefined || axes.rows.length === 0 || axes.columns.length === 0) return Number.POSITIVE_INFINITY;
  const { lanes, tileColumns, multiplyAddsPerCycle } = tiling;
  let epilogue = cyclesPerVector(kernel.program) / lanes + 10 / kernel.sizes[lane] + (transposes ? CYCLES.packed : 0);
  // Other runs of columns, such as a filter's taps, fill the gaps while the lines are in cache.
  const near = !transposes && axes.columns.length > 1 ? 64 : 16;
  for (const { strides } of kernel.loads.concat(kernel.stores)) {
    if (strides[lane] !== 0 && strides[lane] !== 1)
      epilogue += Math.abs(strides[lane]) < near ? CYCLES.strided : CYCLES.acrossLines;
  }
  // A tile that is one vector wide waits for its own sums.
  const [height, width] = tiling.readsLeftInPlace ? [2, lanes] : [lanes, tileColumns];
  const share = fold?.width ?? 1;
  const lanesForRow = Math.max(roundUp(share * columns, width), 1.5 * lanes) / share;
  // Parting a row's lanes takes about as long as a few more steps.
  const multiplyAdds = roundUp(rows, height) * lanesForRow * (fold ? depth + 2 * share : depth);
  const packed = (isPacked(leftForm) ? rows : 0) + columns;
  return batch * (multiplyAdds / multiplyAddsPerCycle + rows * columns * epilogue + packed * depth * CYCLES.packed);
}
