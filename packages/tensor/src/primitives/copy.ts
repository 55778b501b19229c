import {
  denseStrides,
  type Expr,
  type Format,
  isRowMajor,
  type Layout,
  memoryOrder,
  type Shape,
  sameStrides,
  sizeOf,
} from "@kindling/graph";
import type { Device } from "../core/devices.ts";
import { type DType, FORMAT_OF } from "../core/dtype.ts";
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

/** Floats as another float dtype. Widening copies nothing, nor does going back. */
export function asFloat(source: Tensor, dtype: DType): Tensor {
  if (dtype !== "float32" && source.view.storage.format !== FORMAT_OF[dtype]) return map(identity, [source], { dtype });
  const result = Tensor.of(source.view, dtype);
  result.isView = source.isView;
  return result;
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

/** Whether a tensor is the whole of a storage of this format, in the given dense layout. */
export function isStoredAs({ view }: Tensor, { shape, strides }: Omit<Layout, "offset">, format: Format): boolean {
  const { storage } = view;
  const isWhole = view.offset === 0 && storage.length === sizeOf(shape);
  return isWhole && storage.format === format && sameStrides(shape, view.strides, strides);
}

/** `source` itself if it is stored so, in the format of its dtype, else such a copy. */
export function inLayoutOf(source: Tensor, layout: Omit<Layout, "offset">): Tensor {
  const fits = isStoredAs(source, layout, FORMAT_OF[source.dtype]);
  return fits ? source : copy(source, memoryOrder(layout.shape, layout.strides));
}

/** Whether a tensor is all of its storage, in row-major order. */
export function isWhole(source: Tensor): boolean {
  const { shape, view } = source;
  return isStoredAs(source, { shape, strides: denseStrides(shape) }, view.storage.format);
}
