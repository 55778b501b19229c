import type { Shape } from "@kindling/graph";
import { formatShape, opError } from "../../core/errors.ts";
import { type Region, spanRegion } from "../shape/layouts.ts";
import { outOfRange } from "./range-check.ts";

/** Python's `start:end:step`. What is null or left off is open. */
export type Range = readonly [start?: number | null, end?: number | null, step?: number | null];

/** The region that a range picks along `dim`, which has the given size. Ends past either side are clamped. */
export function rangeRegion(dim: number, size: number, [start, end, givenStep]: Range): Region {
  const step = givenStep ?? 1;
  if (step === 0) throw opError("the step of a slice must not be 0", RangeError);
  const [low, high] = step > 0 ? [0, size] : [-1, size - 1];
  const resolve = (position: number | null | undefined, open: number): number =>
    typeof position === "number" ? Math.min(Math.max(position < 0 ? position + size : position, low), high) : open;
  const first = resolve(start, step > 0 ? low : high);
  const length = Math.ceil((resolve(end, step > 0 ? high : low) - first) / step);
  return spanRegion(dim, first, Math.max(length, 0), step);
}

/** Checks a position along `dim`, and counts a negative one from the end. */
export function resolvePosition(position: number, shape: Shape, dim: number): number {
  const size = shape[dim];
  if (position >= -size && position < size) return position < 0 ? position + size : position;
  throw opError(outOfRange(position, size, `dimension ${dim} of shape ${formatShape(shape)}`, true), RangeError);
}
