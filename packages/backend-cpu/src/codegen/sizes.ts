import { type Access, denseStrides, FORMATS } from "@kindling/graph";

/** The bytes of one element: a fraction, for a code of 4 bits. */
export function widthOf({ format = "f32" }: Pick<Access, "format">): number {
  return FORMATS[format].bits / 8;
}

export function product(sizes: readonly number[]): number {
  return sizes.reduce((total, size) => total * size, 1);
}

/** Every place of a grid, in row-major order. */
export function placesOf(sizes: readonly number[]): number[][] {
  const strides = denseStrides(sizes);
  return Array.from({ length: product(sizes) }, (_, i) =>
    sizes.map((size, axis) => Math.floor(i / strides[axis]) % size),
  );
}

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(value, most));
}

/** The length, a multiple of `multiple`, that cuts `total` into the fewest, most even spans of at most `limit`. */
export function evenSpan(total: number, limit: number, multiple: number): number {
  return roundUp(total / Math.ceil(total / roundUp(limit, multiple)), multiple);
}

/** Long enough to hide the cost of claiming a task, and short enough for V8 to swap in optimised code soon. */
const TASK_CYCLES = 24_000;
const MAX_TASKS = 2048;

/** How many of `count` like items go in one task. */
export function itemsPerTask(count: number, cyclesEach: number): number {
  return clamp(Math.ceil(Math.max(TASK_CYCLES / cyclesEach, count / MAX_TASKS)), 1, count);
}
