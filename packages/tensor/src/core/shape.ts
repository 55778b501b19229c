import { type Shape, sameNumbers } from "@kindling/graph";
import { formatShape, opError } from "./errors.ts";

/** Checks a shape that a user gave, and copies it so that they can go on changing theirs. */
export function checkedShape(shape: Shape): Shape {
  const bad = shape.findIndex((size) => !Number.isInteger(size) || size < 0);
  if (bad < 0) return shape.slice();
  const problem = `size ${shape[bad]} at dimension ${bad} of ${formatShape(shape)} is not a whole number of 0 or more`;
  throw opError(problem, RangeError);
}

/** Counts a negative `dim` from the end. As in PyTorch, a scalar accepts 0 and -1. */
export function resolveDim(dim: number, rank: number): number {
  const count = Math.max(rank, 1);
  if (Number.isInteger(dim) && dim >= -count && dim < count) return dim < 0 ? dim + count : dim;
  const range = `expected ${-count} to ${count - 1}`;
  throw opError(`dim ${dim} is out of range for a tensor of ${rank} dimensions (${range})`, RangeError);
}

export function broadcastShapes(a: Shape, b: Shape): Shape {
  if (b.length === 0 || sameNumbers(a, b)) return a;
  if (a.length === 0) return b;
  const [longer, shorter] = a.length >= b.length ? [a, b] : [b, a];
  const added = longer.length - shorter.length;
  return longer.map((size, dim) => {
    const other = dim < added ? 1 : shorter[dim - added];
    if (size === other || other === 1) return size;
    if (size === 1) return other;
    throw opError(`shapes ${formatShape(a)} and ${formatShape(b)} do not broadcast: ${size} is not ${other} or 1`);
  });
}

export function broadcastsTo(shape: Shape, full: Shape): boolean {
  const added = full.length - shape.length;
  return added >= 0 && shape.every((size, dim) => size === 1 || size === full[added + dim]);
}
