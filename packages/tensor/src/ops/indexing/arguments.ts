import { t } from "@kindling/dispatch";
import { formatShape, opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { input, tensorType } from "../op.ts";
import { inShape } from "../shape/rearrange.ts";

export const INDEX_OP = { category: "index" };
export const ASYNC_INDEX_OP = { ...INDEX_OP, isAsync: (): boolean => true };
export const BY_INDEX = [input, t.int.arg("dim"), tensorType.arg("index")] as const;

export function assertIntegers(name: string, { dtype }: Tensor): void {
  if (dtype === "int32" || dtype === "uint8") return;
  throw opError(`${name} must be an integer tensor, not ${dtype}. Convert it with to("int32").`, TypeError);
}

export function assertVector(name: string, { shape }: Tensor): void {
  if (shape.length > 1) throw opError(`${name} must have one dimension, not shape ${formatShape(shape)}`);
}

export function assertSameDtype(name: string, source: Tensor, { dtype }: Tensor): void {
  if (source.dtype === dtype) return;
  throw opError(`${name} is ${source.dtype}, but the input is ${dtype}. Convert it with to("${dtype}").`, TypeError);
}

/** Throws unless `index` has the dimensions of `other`, and is no larger in any of them but `except`. */
export function assertWithin(index: Tensor, name: string, other: Tensor, except = -1): void {
  const shapes = (): string => `index has shape ${formatShape(index.shape)} and ${name} ${formatShape(other.shape)}`;
  if (index.ndim !== other.ndim) throw opError(`${shapes()}, but they must have as many dimensions`);
  const bad = index.shape.findIndex((size, dim) => dim !== except && size > other.shape[dim]);
  if (bad >= 0) throw opError(`${shapes()}, but index must not be the larger in dimension ${bad}`);
}

/** Ops that index along a dimension treat a scalar as a vector of one. */
export function atLeastVector(tensor: Tensor): Tensor {
  return tensor.ndim === 0 ? inShape(tensor, [1]) : tensor;
}
