import { type Shape, sameNumbers } from "@kindling/graph";
import { formatShape, opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { assertFloat } from "../promotion.ts";

/** Throws unless each tensor that is present is float32 and has the given shape, which `reason` explains. */
export function assertParameters(
  tensors: Readonly<Record<string, Tensor | null>>,
  shape: Shape,
  reason: () => string,
): void {
  assertFloat(tensors);
  for (const name in tensors) {
    const actual = tensors[name]?.shape ?? shape;
    if (sameNumbers(actual, shape)) continue;
    throw opError(`${name} has shape ${formatShape(actual)}, but must have ${formatShape(shape)} ${reason()}`);
  }
}

export function assertBetween(name: string, value: number, low: number, high = Infinity): void {
  if (value >= low && value <= high) return;
  const range = high === Infinity ? `at least ${low}` : `from ${low} to ${high}`;
  throw opError(`${name} must be ${range}, not ${value}`, RangeError);
}

/** One number for each of `rank` spatial dimensions. */
export function perDimension(name: string, value: number | readonly number[], rank: number, least: number): number[] {
  const given = typeof value === "number" ? [value] : value;
  if (given.length !== 1 && given.length !== rank) {
    throw opError(`${name} must be a number, or one for each of ${rank} spatial dimensions, not ${formatShape(given)}`);
  }
  for (const item of given) assertBetween(name, item, least);
  return given.length === rank ? given.slice() : new Array<number>(rank).fill(given[0]);
}

/** Checks an input of channels and `rank` spatial dimensions, and gives it a batch dimension if it has none. */
export function asBatch(input: Tensor, rank: number): Tensor {
  assertFloat({ input });
  if (input.ndim !== rank + 1 && input.ndim !== rank + 2) {
    const names = `channels, ${["length", "height, width", "depth, height, width"][rank - 1]}`;
    throw opError(`the input must have shape [batch, ${names}] or [${names}], not ${formatShape(input.shape)}`);
  }
  if (input.shape.includes(0, -rank)) {
    throw opError(`the input of shape ${formatShape(input.shape)} is empty along a spatial dimension`);
  }
  return input.ndim === rank + 2 ? input : input.unsqueeze(0);
}

/** Undoes `asBatch` on a result. */
export function batchedLike(input: Tensor, result: Tensor): Tensor {
  return result.ndim === input.ndim ? result : result.squeeze({ dim: 0 });
}
