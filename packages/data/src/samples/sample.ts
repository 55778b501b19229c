import { type DType, type Shape, type Tensor, t } from "@kindling/tensor";
import { checkOptions, is } from "@kindling/tensor/internal";
import { unreadView } from "./pixel-view.ts";

export type NumberArray =
  | Float32Array
  | Float64Array
  | Int8Array
  | Int16Array
  | Int32Array
  | Uint8Array
  | Uint8ClampedArray
  | Uint16Array
  | Uint32Array;

/** Elements in row-major order. */
export interface ShapedArray {
  readonly data: NumberArray;
  readonly shape: Shape;
  /** By default `float32` for float arrays, `uint8` for unsigned bytes, and otherwise `int32`. */
  readonly dtype?: DType;
  /** Set by `padded`. */
  readonly padding?: Padding;
}

export interface Padding {
  readonly value: number;
  /** Rounds the first dimension up to a multiple of this. Fewer shapes mean fewer compiled plans. */
  readonly multipleOf: number;
}

/** 8 or 16 bits for each pixel of each channel, channel after channel. It collates to `float32` in [0, 1]. */
export interface Image {
  readonly pixels: Uint8Array | Uint16Array;
  readonly shape: readonly [channels: number, height: number, width: number];
}

type Nested<T> = T | readonly Nested<T>[];
type Field = Nested<number> | Nested<bigint> | Nested<boolean> | NumberArray | ShapedArray | Image | Tensor;
type Collated<T, Text> = T extends Field ? Tensor : T extends string ? Text : Parts<T, Text>;
type Parts<T, Text> = { -readonly [K in keyof T]: Collated<T[K], Text> };

/** What samples of type `S` collate to: the same tuples and objects, with a tensor for each field. */
export type Batch<S, Text = string[]> = S extends readonly unknown[] ? Parts<S, Text> : Collated<S, Text>;

const PADDING = { value: t.number.default(0), multipleOf: is.whole(1).default(1) };

/** Lets a field's size vary among samples. In a batch each is filled, at its end, to the size of the largest. */
export function padded(array: NumberArray | ShapedArray, options: Partial<Padding> = {}): ShapedArray {
  const padding = checkOptions("padded", options, PADDING);
  if (!isArrayField(array)) {
    throw new TypeError("padded: expected a typed array, such as Int32Array.from(tokens), or { data, shape }");
  }
  return { ...withShape(array), padding };
}

export function isArrayField(value: unknown): value is NumberArray | ShapedArray {
  return isNumberArray(value) || isShapedArray(value);
}

export function withShape(array: NumberArray | ShapedArray): ShapedArray {
  return isNumberArray(array) ? { data: array, shape: [array.length] } : array;
}

function isNumberArray(value: unknown): value is NumberArray {
  return (
    ArrayBuffer.isView(value) &&
    !(value instanceof DataView || value instanceof BigInt64Array || value instanceof BigUint64Array)
  );
}

export function isShapedArray(value: unknown): value is ShapedArray {
  return Array.isArray((value as ShapedArray)?.shape) && isNumberArray((value as ShapedArray).data);
}

export function isImage(value: unknown): value is Image {
  if (unreadView(value)) return true;
  return Array.isArray((value as Image)?.shape) && isNumberArray((value as Image).pixels);
}
