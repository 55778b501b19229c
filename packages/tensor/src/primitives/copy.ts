import { type Expr, isRowMajor, type Layout, memoryOrder, type Shape, sameStrides, sizeOf } from "@kindling/graph";
import type { Device } from "../core/devices.ts";
import type { DType } from "../core/dtype.ts";
import { Tensor } from "../core/tensor.ts";
import { dataNumber, Formula, map } from "./map.ts";

const identity = new Formula((x: Expr): Expr => x);

/** A new handle to the same storage, with another layout and no gradient. */
export function viewOf(source: Tensor, { shape, strides, offset }: Layout = source.view): Tensor {
  const result = Tensor.of({ storage: source.view.storage, shape, strides, offset }, source.dtype);
  result.isView = true;
  return result;
}

/** A dense copy. `order` lists its dimensions from outermost to innermost; by default it is like the source. */
export function copy(source: Tensor, order?: readonly number[]): Tensor {
  return map(identity, [source], { dtype: source.dtype, order });
}

export function filled(shape: Shape, value: number, dtype: DType, device?: Device, order?: readonly number[]): Tensor {
  return map(identity, [dataNumber(value, dtype)], { shape, dtype, device, order });
}

export function rowMajorOrder(shape: Shape): number[] {
  return shape.map((_, dim) => dim);
}

/** The dimensions of a tensor from outermost to innermost in memory. */
export function orderOf(source: Tensor): number[] {
  return memoryOrder(source.shape, source.view.strides);
}

/** `source` itself if its elements are adjacent and in row-major order, else such a copy. */
export function asRowMajor(source: Tensor): Tensor {
  return isRowMajor(source.shape, source.view.strides) ? source : copy(source, rowMajorOrder(source.shape));
}

/** `source` itself if it is the whole of a storage in the given dense layout, else such a copy. */
export function inLayoutOf(source: Tensor, { shape, strides }: Omit<Layout, "offset">): Tensor {
  const { view } = source;
  const fits = view.offset === 0 && view.storage.length === sizeOf(shape) && sameStrides(shape, view.strides, strides);
  return fits ? source : copy(source, memoryOrder(shape, strides));
}
