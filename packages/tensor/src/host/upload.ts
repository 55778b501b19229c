import { denseStrides, type Format, type Shape, type Storage, type Stream, sizeOf } from "@kindling/graph";
import { context } from "../core/context.ts";
import { type Device, streamOf } from "../core/devices.ts";
import {
  DTYPES,
  type DType,
  FORMAT_OF,
  isFloat,
  isHalf,
  QUANTIZED,
  type Quantization,
  type TensorData,
} from "../core/dtype.ts";
import { formatShape, opError } from "../core/errors.ts";
import { checkedShape } from "../core/shape.ts";
import { Tensor } from "../core/tensor.ts";
import { withAdvice } from "../execution/buffered.ts";
import { runOp } from "../execution/run-op.ts";
import { checkOptions } from "../options/check.ts";
import * as is from "../options/is.ts";
import { asFloat } from "../primitives/copy.ts";

type NumberArray = TensorData | Float64Array | Int8Array | Int16Array | Uint16Array | Uint32Array | Uint8ClampedArray;

/** What `tensor` accepts. */
export type TensorLike = number | boolean | NumberArray | readonly TensorLike[];

/** Elements in row-major order, as the readers of tables and files give them. */
interface Shaped {
  readonly data: NumberArray;
  readonly shape: Shape;
  readonly dtype?: DType;
}

export interface TensorOptions {
  /** By default `bool` for booleans, the array's own type for integer typed arrays, and otherwise `float32`. */
  readonly dtype?: DType;
  /** Arranges the elements, in row-major order. By default, as they are nested. */
  readonly shape?: Shape;
  readonly device?: Device;
  readonly requiresGrad?: boolean;
}

const OPTIONS = {
  dtype: is.optional(is.oneOf(...DTYPES)),
  shape: is.optional(is.anything),
  device: is.optional(is.string),
  requiresGrad: is.optional(is.boolean),
};

/** Copies a number, a typed array, nested arrays or `{ data, shape }` into a new tensor. */
export function tensor(source: TensorLike | Shaped, options: TensorOptions = {}): Tensor {
  return runOp("tensor", () => {
    const [values, own] = isShaped(source) ? [source.data, source] : [source];
    const checked = checkOptions("tensor", options, OPTIONS);
    const { dtype: askedDtype = own?.dtype, shape: askedShape = own?.shape, device, requiresGrad } = checked;
    const nested = shapeOf(values);
    const dtype = askedDtype ?? defaultDtype(values);
    const shape = askedShape ? checkedShape(askedShape) : nested;
    if (sizeOf(shape) !== sizeOf(nested)) {
      throw opError(`shape ${formatShape(shape)} holds ${sizeOf(shape)} elements, but the data has ${sizeOf(nested)}`);
    }
    const flat = flatten(values, nested);
    const result = upload(flat, shape, dtype, streamOf(device));
    context.watcher?.uploaded(result, flat);
    if (requiresGrad) result.requiresGrad = true;
    return result;
  });
}

/** Must be called inside an op. The device rounds floats to 2 bytes. */
export function upload(values: NumberArray, shape: Shape, dtype: DType, stream: Stream): Tensor {
  if (isHalf(dtype)) return asFloat(upload(values, shape, "float32", stream), dtype);
  const elements = encode(values, dtype);
  const result = blankOn(stream, shape, dtype);
  writeBytes(result, 0, elements);
  return result;
}

/** A tensor that is too large to pass through the host at once. `writeBytes` must fill it before it is used. */
export function allocate(shape: Shape, dtype: DType, device?: Device, quantization?: Quantization): Tensor {
  return runOp("tensor", () => blankOn(streamOf(device), shape, dtype, quantization && QUANTIZED[quantization]));
}

/** Takes elements as they are stored, so floats of 2 bytes as their bytes. `start` is in bytes, and a multiple of 4. */
export function writeBytes(target: Tensor, start: number, elements: TensorData): void {
  const { storage } = target.view;
  const { buffer, byteOffset, byteLength } = elements;
  const isWords = byteOffset % 4 === 0 && byteLength % 4 === 0;
  const words = isWords
    ? new Int32Array(buffer, byteOffset, byteLength / 4)
    : new Int32Array(Math.ceil(byteLength / 4));
  if (!isWords) new Uint8Array(words.buffer).set(new Uint8Array(buffer, byteOffset, byteLength));
  storage.stream.write(storage, start / 4, words);
}

export function allocateOn(stream: Stream, length: number, format: Format): Storage {
  try {
    return stream.allocate(length, format);
  } catch (error) {
    throw withAdvice(error);
  }
}

function blankOn(stream: Stream, shape: Shape, dtype: DType, format: Format = FORMAT_OF[dtype]): Tensor {
  const storage = allocateOn(stream, sizeOf(shape), format);
  return Tensor.of({ storage, shape, strides: denseStrides(shape), offset: 0 }, dtype);
}

/** Throws unless `value`, without its fraction, is one of the dtype's. */
export function assertFits(value: number, dtype: DType): void {
  if (isFloat(dtype) || dtype === "bool") return;
  const [low, high] = dtype === "uint8" ? [0, 255] : [-(2 ** 31), 2 ** 31 - 1];
  if (!(value > low - 1 && value < high + 1)) {
    throw opError(`${value} does not fit ${dtype}, which holds ${low} to ${high}`, RangeError);
  }
}

function isShaped(value: unknown): value is Shaped {
  return ArrayBuffer.isView((value as Shaped)?.data) && Array.isArray((value as Shaped).shape);
}

function isList(value: unknown): value is ArrayLike<TensorLike> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && !(value instanceof DataView));
}

function shapeOf(values: TensorLike): number[] {
  const shape: number[] = [];
  for (let level: unknown = values; isList(level); level = level[0]) {
    if (shape.push(level.length) > 64) throw opError("the arrays are nested more than 64 deep", RangeError);
  }
  return shape;
}

function defaultDtype(values: TensorLike): DType {
  let first: unknown = values;
  while (Array.isArray(first)) first = first[0];
  if (typeof first === "boolean") return "bool";
  if (first instanceof Uint8Array || first instanceof Uint8ClampedArray) return "uint8";
  return isList(first) && !(first instanceof Float32Array || first instanceof Float64Array) ? "int32" : "float32";
}

function flatten(values: TensorLike, shape: Shape): NumberArray {
  if (ArrayBuffer.isView(values) && typeof values[0] === "number") return values;
  const flat = new Float64Array(sizeOf(shape));
  const path: number[] = [];
  let count = 0;
  const fail = (problem: string): Error => opError(`values${path.map((i) => `[${i}]`).join("")} ${problem}`, TypeError);
  const visit = (value: unknown): void => {
    const expected = shape[path.length];
    if (expected === undefined) {
      if (value instanceof Tensor) throw fail("is a tensor. Use clone() to copy one, or stack() to join several.");
      if (typeof value !== "number" && typeof value !== "boolean") throw fail(`is ${describe(value)}, not a number`);
      flat[count++] = Number(value);
      return;
    }
    if (!isList(value) || value.length !== expected) {
      throw fail(`is ${describe(value)}, but the first at that depth is an array of length ${expected}`);
    }
    const depth = path.length;
    for (path[depth] = 0; path[depth] < expected; path[depth]++) visit(value[path[depth]]);
    path.pop();
  };
  visit(values);
  return flat;
}

function describe(value: unknown): string {
  if (isList(value)) return `an array of length ${value.length}`;
  if (typeof value === "string") return `the text ${JSON.stringify(value.slice(0, 40))}`;
  if (typeof value === "bigint") return `the bigint ${value}`;
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

function encode(flat: NumberArray, dtype: DType): TensorData {
  if (dtype === "float32") return flat instanceof Float32Array ? flat : new Float32Array(flat);
  if (dtype === "bool") return new Uint8Array(flat.map((value) => Number(value !== 0)));
  const type = dtype === "int32" ? Int32Array : Uint8Array;
  if (flat instanceof type) return flat;
  if (!(flat instanceof Uint8Array)) for (let i = 0; i < flat.length; i++) assertFits(flat[i], dtype);
  return new type(flat);
}
