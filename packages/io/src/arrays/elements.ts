import type { DType, TensorData } from "@kindling/tensor";
import { UnsupportedArray } from "../errors.ts";

/** How a file stores one element, and how a run of them becomes one of Kindling's dtypes. */
export interface ElementType {
  readonly bytes: number;
  readonly dtype: DType;
  /** Takes little-endian elements. The result may share the buffer. */
  convert(buffer: ArrayBuffer): TensorData;
}

function element(bytes: number, dtype: DType, convert: (buffer: ArrayBuffer) => TensorData): ElementType {
  return { bytes, dtype, convert };
}

/** By their names in safetensors. */
export const ELEMENT_TYPES = {
  BOOL: element(1, "bool", (buffer) => new Uint8Array(buffer).map((byte) => Math.min(byte, 1))),
  U8: element(1, "uint8", (buffer) => new Uint8Array(buffer)),
  I8: element(1, "int32", (buffer) => new Int32Array(new Int8Array(buffer))),
  U16: element(2, "int32", (buffer) => new Int32Array(new Uint16Array(buffer))),
  I16: element(2, "int32", (buffer) => new Int32Array(new Int16Array(buffer))),
  U32: element(4, "int32", (buffer) => narrow(new Uint32Array(buffer))),
  I32: element(4, "int32", (buffer) => new Int32Array(buffer)),
  U64: element(8, "int32", (buffer) => narrow(new BigUint64Array(buffer))),
  I64: element(8, "int32", (buffer) => narrow(new BigInt64Array(buffer))),
  F16: element(2, "float32", (buffer) => widenFloat16(new Uint16Array(buffer))),
  BF16: element(2, "float32", (buffer) => widenBfloat16(new Uint16Array(buffer))),
  F32: element(4, "float32", (buffer) => new Float32Array(buffer)),
  F64: element(8, "float32", (buffer) => new Float32Array(new Float64Array(buffer))),
};

export type ElementName = keyof typeof ELEMENT_TYPES;

/** The elements in memory of their own, which also aligns them. */
export function readElements(bytes: Uint8Array, type: ElementType, { bigEndian = false } = {}): TensorData {
  const copy = new Uint8Array(bytes);
  if (bigEndian) {
    const last = type.bytes - 1;
    for (let i = 0; i < copy.length; i++) copy[i] = bytes[i ^ last];
  }
  return type.convert(copy.buffer);
}

/** The bytes that `count` elements take once they are converted. */
export function unpackedSize({ dtype }: ElementType, count: number): number {
  return dtype === "float32" || dtype === "int32" ? 4 * count : count;
}

export function bytesOf(data: TensorData): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

function narrow(values: Uint32Array | BigInt64Array | BigUint64Array): Int32Array {
  const result = new Int32Array(values.length);
  for (let i = 0; i < result.length; i++) {
    const value = Number(values[i]);
    if (value !== (value | 0)) throw new UnsupportedArray(`element ${i} is ${values[i]}, which does not fit int32`);
    result[i] = value;
  }
  return result;
}

/** What one unit of the fraction is worth, for each sign and exponent. */
const FLOAT16_UNITS = Float32Array.from({ length: 64 }, (_, top) => {
  return (top & 32 ? -1 : 1) * 2 ** (Math.max(top & 31, 1) - 25);
});

function widenFloat16(halves: Uint16Array): Float32Array {
  const result = new Float32Array(halves.length);
  for (let i = 0; i < result.length; i++) {
    const exponent = (halves[i] >> 10) & 31;
    const fraction = halves[i] & 1023;
    const unit = FLOAT16_UNITS[halves[i] >> 10];
    if (exponent === 31) result[i] = fraction ? Number.NaN : unit * Number.POSITIVE_INFINITY;
    else result[i] = unit * (exponent ? fraction + 1024 : fraction);
  }
  return result;
}

/** A bfloat16 is the top half of a float32. */
function widenBfloat16(halves: Uint16Array): Float32Array {
  const words = new Uint32Array(halves.length);
  for (let i = 0; i < words.length; i++) words[i] = halves[i] << 16;
  return new Float32Array(words.buffer);
}
