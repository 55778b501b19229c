import type { Affine, Body, LoopKernel } from "@kindling/graph";
import { MIN_LANES } from "../../builder/vector.ts";
import { cyclesPerVector, hasGather, mapStrides } from "../../codegen/body-pattern.ts";
import type { BodyPartition } from "../../codegen/evaluator.ts";
import { clamp, evenSpan, itemsPerTask, product } from "../../codegen/sizes.ts";

/** The widest tile of a kept lane axis, when values for each lane are saved in scratch. */
export const MAX_TILE = 2048;
/** A tile that is read or written across cache lines stays narrow, so that the next rows find them in cache. */
const STRIDED_TILE = 16;
/** Narrower tiles than this would waste most of what the prefetcher brings. */
const MIN_TILE = 128;
const MIN_NATIVE_POINTS = 256;
const SWEEP_OVERHEAD_CYCLES = 10;
const SCATTERED_ACCESS_CYCLES = 4;

/**
 * A loop kernel with its axes in nesting order: the outer ones, which are kept; the reduced ones; and the one that
 * lanes run along. A task takes a span of outer points and, if the lane axis is kept, one tile of it.
 */
export interface LoopPartition extends BodyPartition {
  readonly sizes: readonly number[];
  readonly reduced: readonly boolean[];
  /** If set, axis 0 numbers the parts, and each covers `length` of `axis`. */
  readonly parts?: { readonly axis: number; readonly length: number };
  readonly outerPoints: number;
  readonly pointsPerTask: number;
  readonly tile: number;
  readonly tiles: number;
}

/** `lane` is the axis that lanes run along, and `lanes` how many a vector has. */
export function partitionLoop(kernel: LoopKernel, lane: number, lanes: number): LoopPartition {
  const order = nestingOrder(kernel, lane);
  const { body, sizes, reduced, parts } = reorder(kernel, order);

  const laneSize = kernel.sizes[lane];
  const outerPoints = product(sizes.slice(0, -1).filter((_, axis) => !reduced[axis]));
  const points = product(kernel.sizes);
  const cycles = points * cyclesPerPoint(kernel, lane);
  const cyclesPerLane = cycles / outerPoints / laneSize;
  let tile = laneSize;
  if (!kernel.reduced[lane]) {
    const wanted = Math.max(MIN_TILE, itemsPerTask(laneSize, cyclesPerLane));
    const limit = sizes.length === 1 ? laneSize : crossesLines(kernel, lane) ? STRIDED_TILE : MAX_TILE;
    tile = evenSpan(laneSize, Math.min(outerPoints >= 8 ? limit : wanted, limit), 4 * lanes);
  }
  const tiles = Math.ceil(laneSize / tile);
  const pointsPerTask = Math.min(outerPoints, itemsPerTask(outerPoints * tiles, cycles / outerPoints / tiles));
  const tasks = tiles * Math.ceil(outerPoints / pointsPerTask);
  return { body, sizes, reduced, parts, outerPoints, pointsPerTask, tile, tiles, tasks, cycles };
}

/** A kernel whose gathers may have been proved to follow no data, and to stay inside their buffers. */
export interface BoundedLoop extends LoopKernel {
  readonly gathersInside?: true;
}

/**
 * Whether a kernel is for machine code: it follows no index from data, has no guard, and moves whole vectors, of which
 * there are enough to pay for the call.
 */
export function suitsMachineCode(kernel: BoundedLoop, lane: number): boolean {
  const { program, sizes, loads, stores } = kernel;
  const mayGather = kernel.gathersInside && scatteredGathers(kernel, lane) === 0;
  return (
    sizes[lane] > MIN_LANES &&
    product(sizes) >= MIN_NATIVE_POINTS &&
    program.instructions.every(({ op }) => (op !== "gather" || mayGather) && op !== "guard") &&
    !loads.concat(stores).some((access) => isStrided(access, lane))
  );
}

/** A reduction is split when its results alone make too few tasks for a machine with many cores. */
export function splitLoop(kernel: LoopKernel): number {
  const lane = chooseLaneAxis(kernel);
  const results = product(kernel.sizes.filter((_, axis) => !kernel.reduced[axis]));
  const independent = kernel.reduced[lane] ? results : Math.ceil(results / Math.min(kernel.sizes[lane], 4 * MIN_TILE));
  const outermost = kernel.sizes[kernel.reduced.indexOf(true)] ?? 1;
  const points = product(kernel.sizes);
  const worthwhile = Math.min((points * cyclesPerPoint(kernel, lane)) / 40_000, points / results / 32);
  return independent >= 16 ? 1 : clamp(Math.floor(Math.min(worthwhile, 64 / independent)), 1, outermost);
}

export function chooseLaneAxis(kernel: LoopKernel): number {
  if (kernel.sizes.length === 1) return 0;
  const costs = kernel.sizes.map((_, axis) => cyclesPerPoint(kernel, axis));
  return costs.lastIndexOf(Math.min(...costs));
}

/** An estimate of the time for one point, if lanes run along `axis`. */
function cyclesPerPoint(kernel: LoopKernel, axis: number): number {
  const { sizes, reduced, loads, stores } = kernel;
  // An access that is the same all along some axis is made less often, or at least from cache.
  const share = ({ strides }: Affine): number => (strides.some((stride, i) => stride === 0 && sizes[i] > 2) ? 0.25 : 1);
  const scattered = (all: readonly Affine[]): number =>
    all.reduce((sum, access) => sum + (isStrided(access, axis) ? share(access) : 0), 0);
  const accesses = scattered(loads) + 1.5 * scattered(stores) + 2 * scatteredGathers(kernel, axis);
  const step = cyclesPerVector(kernel.program) + SCATTERED_ACCESS_CYCLES * accesses;
  const overhead = SWEEP_OVERHEAD_CYCLES * (reduced[axis] ? 2 : 1);
  return (Math.ceil(sizes[axis] / MIN_LANES) * step + overhead) / sizes[axis];
}

/** How many gathers have an offset that changes along `axis`. */
function scatteredGathers({ program, loads, indices }: LoopKernel, axis: number): number {
  if (!hasGather(program)) return 0;
  const changes: boolean[] = [];
  let count = 0;
  for (const instruction of program.instructions) {
    const { op, args } = instruction;
    const inherits = args.some((arg) => changes[arg]);
    if (op === "gather" && inherits) count++;
    const own = op === "load" || op === "gather" ? loads[instruction.ref] : op === "index" && indices[instruction.ref];
    changes.push(inherits || (own && own.strides[axis] !== 0));
  }
  return count;
}

function isStrided({ strides }: Affine, axis: number): boolean {
  return strides[axis] !== 0 && strides[axis] !== 1;
}

/** An access whose neighbours in memory lie along another axis than the lanes': one side of a transposition. */
function crossesLines({ program, loads, stores, sizes }: LoopKernel, lane: number): Affine | undefined {
  // A gather's offset hides which axis is contiguous, as when padding also changes the layout.
  const isGathered = (ref: number): boolean => program.instructions.some((it) => it.op === "gather" && it.ref === ref);
  const strays = ({ strides }: Affine): boolean => Math.abs(strides[lane]) >= 16;
  const transposes = (access: Affine): boolean =>
    strays(access) && access.strides.some((stride, axis) => stride === 1 && sizes[axis] > 1);
  return (
    stores.find(transposes) ?? loads.find(transposes) ?? loads.find((load, ref) => strays(load) && isGathered(ref))
  );
}

function nestingOrder(kernel: LoopKernel, lane: number): number[] {
  const others = kernel.sizes.map((_, axis) => axis).filter((axis) => axis !== lane);
  const transposed = crossesLines(kernel, lane);
  const rank = (axis: number): number => (kernel.reduced[axis] ? 2 : transposed?.strides[axis] === 1 ? 1 : 0);
  return [...others.sort((a, b) => rank(a) - rank(b)), lane];
}

function reorder(
  kernel: LoopKernel,
  order: readonly number[],
): Pick<LoopPartition, "sizes" | "reduced" | "parts"> & { body: Body } {
  if (!kernel.parts && order.every((axis, place) => axis === place)) {
    return { body: kernel, sizes: kernel.sizes, reduced: kernel.reduced };
  }
  const inOrder = <T>(values: readonly T[]): T[] => order.map((axis) => values[axis]);
  const [sizes, reduced] = [inOrder(kernel.sizes), inOrder(kernel.reduced)];
  if (!kernel.parts) return { body: mapStrides(kernel, inOrder), sizes, reduced };

  const { count, length, stride } = kernel.parts;
  const cut = kernel.reduced.indexOf(true);
  const body = mapStrides(kernel, (strides, isStore) => {
    const isResult = isStore && strides.every((step, axis) => step === 0 || !kernel.reduced[axis]);
    return [isResult ? stride : length * strides[cut], ...inOrder(strides)];
  });
  return {
    body,
    sizes: [count, ...sizes],
    reduced: [false, ...reduced],
    parts: { axis: order.indexOf(cut) + 1, length },
  };
}
