import { denseStrides, identityOf, type Reducer } from "@kindling/graph";
import { scalarTypeOf } from "../core/dtype.ts";
import type { Tensor } from "../core/tensor.ts";
import { filled, orderOf } from "./copy.ts";
import { record } from "./record.ts";

/**
 * Reduces a float or integer tensor over `dims`, which stay with size 1. Maps before and after fuse with it, as do
 * other reductions over the same dimensions.
 */
export function reduce(reducer: Reducer, source: Tensor, dims: readonly number[]): Tensor {
  const { dtype } = source;
  const shape = source.shape.map((size, dim) => (dims.includes(dim) ? 1 : size));
  if (source.numel() === 0) return filled(shape, identityOf(reducer, scalarTypeOf(dtype)), dtype, source.device);
  const strides = denseStrides(shape, orderOf(source));
  return record({ kind: "reduce", reducer }, [source.view], { shape, strides, dtype });
}
