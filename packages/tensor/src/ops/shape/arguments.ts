import type { Shape } from "@kindling/graph";
import { opError } from "../../core/errors.ts";
import { resolveDim } from "../../core/shape.ts";
import type { Tensor } from "../../core/tensor.ts";
import { filled, viewOf } from "../../primitives/copy.ts";
import { asElement } from "../promotion.ts";

export const SHAPE_OP = { category: "shape" };

export function listOf(value: number | readonly number[]): readonly number[] {
  return typeof value === "number" ? [value] : value;
}

/** Like `resolveDim`, for ops that make no sense on a scalar. */
export function existingDim({ ndim }: Tensor, dim: number): number {
  if (ndim === 0) throw opError("a tensor of 0 dimensions has no dimension to work along. Use reshape([1]) first.");
  return resolveDim(dim, ndim);
}

export function distinctDims(dims: readonly number[], rank: number): number[] {
  const resolved = dims.map((dim) => resolveDim(dim, rank));
  const twice = resolved.find((dim, i) => resolved.indexOf(dim) !== i);
  if (twice !== undefined) throw opError(`dim ${twice} appears more than once in [${dims.join(", ")}]`);
  return resolved;
}

/** One number repeated over `shape` as a view, with the dtype and device of `like`. */
export function constantLike({ dtype, device }: Tensor, shape: Shape, value: number): Tensor {
  return viewOf(filled([], asElement(value, dtype), dtype, device), { shape, strides: shape.map(() => 0), offset: 0 });
}
