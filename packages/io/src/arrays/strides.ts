import type { Shape } from "@kindling/tensor";
import { sizeOf } from "./host-array.ts";

/** The bytes of a strided view's elements, each `width` long, in row-major order. */
export function toRowMajor(bytes: Uint8Array, width: number, shape: Shape, strides: readonly number[]): Uint8Array {
  const result = new Uint8Array(sizeOf(shape) * width);
  const index = shape.map(() => 0);
  for (let from = 0, to = 0; to < result.length; ) {
    for (let byte = 0; byte < width; byte++) result[to++] = bytes[from * width + byte];
    // An odometer, whose last dimension turns fastest.
    for (let dim = shape.length - 1; dim >= 0; dim--) {
      from += strides[dim];
      if (++index[dim] < shape[dim]) break;
      from -= strides[dim] * shape[dim];
      index[dim] = 0;
    }
  }
  return result;
}
