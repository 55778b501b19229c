import { type Device, type DType, type Shape, scope, Tensor, type TensorData, tensor } from "@kindling/tensor";
import { checkOptions, is } from "@kindling/tensor/internal";
import { explaining, quote } from "../errors.ts";
import { MAX_DIMENSIONS } from "../limits.ts";

/** A tensor's contents in ordinary memory, in row-major order. `tensor` uploads it. */
export interface HostArray {
  readonly dtype: DType;
  readonly shape: Shape;
  readonly data: TensorData;
}

/** Values by name, such as a state dict. */
export type Named<T> = Readonly<Record<string, T>> | ReadonlyMap<string, T>;

/** What a file of several arrays is written from. */
export type Savable = Named<Tensor | HostArray>;

export interface LoadOptions {
  /** By default, the default device. */
  readonly device?: Device;
  /** What floats of 2 bytes and quantised tensors load as: float32 by default, or with `"auto"` as the file has them. */
  readonly dtype?: "float32" | "auto";
}

export const LOAD_OPTIONS = { device: is.optional(is.string), dtype: is.oneOf("float32", "auto").default("float32") };

const ARRAY_TYPES = {
  float32: Float32Array,
  float16: Float32Array,
  bfloat16: Float32Array,
  int32: Int32Array,
  uint8: Uint8Array,
  bool: Uint8Array,
};

export function entriesOf<T>(named: Named<T>): [string, T][] {
  if (named instanceof Map) return [...named];
  if (Object.prototype.toString.call(named) === "[object Object]" && !(named instanceof Tensor)) {
    return Object.entries(named);
  }
  throw new TypeError("expected an object or a Map with a name for each value, such as { weight }");
}

export function sizeOf(shape: Shape): number {
  return shape.includes(0) ? 0 : shape.reduce((size, length) => size * length, 1);
}

export function checkShape(shape: unknown): Shape {
  const isLength = (length: number): boolean => Number.isInteger(length) && length >= 0 && length < 2 ** 31;
  if (Array.isArray(shape) && shape.length <= MAX_DIMENSIONS && shape.every(isLength)) return shape;
  throw new Error(`a shape is at most ${MAX_DIMENSIONS} whole numbers from 0 to 2^31 - 1, not ${quote(shape)}`);
}

export function checkHostArray(array: HostArray): HostArray {
  if (array instanceof Tensor) throw new TypeError("expected { dtype, shape, data }, with data from `await t.data()`");
  if (!Object.hasOwn(ARRAY_TYPES, array?.dtype)) throw new TypeError("expected a tensor or { dtype, shape, data }");
  const { dtype, shape, data } = array;
  if (data instanceof ARRAY_TYPES[dtype] && data.length === sizeOf(checkShape(shape))) return array;
  throw new TypeError(`${dtype} of shape ${quote(shape)} needs a ${ARRAY_TYPES[dtype].name} of ${sizeOf(shape)}`);
}

export async function download(value: Tensor | HostArray): Promise<HostArray> {
  return value instanceof Tensor ? { dtype: value.dtype, shape: value.shape, data: await value.data() } : value;
}

/** Every read starts before the first `await`, so the values are those of one moment. */
export async function downloadAll(values: Savable): Promise<Map<string, HostArray>> {
  const reads = entriesOf(values).map(([name, value]) =>
    explaining(`tensor ${quote(name)}`, async () => [name, await download(value)] as const),
  );
  return new Map(await Promise.all(reads));
}

export function upload(array: HostArray, options: LoadOptions): Tensor {
  return tensor(array, { device: checkOptions("", options, LOAD_OPTIONS).device });
}

/** The scope frees the earlier tensors if a later one does not fit. */
export function uploadAll(arrays: Record<string, HostArray>, options: LoadOptions): Record<string, Tensor> {
  const uploaded = scope(() => Object.entries(arrays).map(([name, array]) => [name, upload(array, options)]));
  // The hidden entries of an .npz file, which throw when they are read, come along.
  const hidden = Object.entries(Object.getOwnPropertyDescriptors(arrays)).filter(([, entry]) => !entry.enumerable);
  return Object.defineProperties(Object.fromEntries(uploaded), Object.fromEntries(hidden));
}
