import type { DType, TensorData } from "@kindling/tensor";
import { UnsupportedArray } from "../errors.ts";
import { toBfloat16, toFloat16, widenBfloat16, widenFloat16 } from "./halves.ts";

/** How a file stores one element, and how a run of them becomes one of Kindling's dtypes. */
export interface ElementType {
  readonly bytes: number;
  readonly dtype: DType;
  /** The dtype that holds it as it is, if that is another. */
  readonly exact?: DType;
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
  F16: { ...element(2, "float32", (buffer) => widenFloat16(new Uint16Array(buffer))), exact: "float16" as const },
  BF16: { ...element(2, "float32", (buffer) => widenBfloat16(new Uint16Array(buffer))), exact: "bfloat16" as const },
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
export function unpackedSize({ dtype }: Pick<ElementType, "dtype">, count: number): number {
  return dtype === "float32" || dtype === "int32" ? 4 * count : count;
}

export function bytesOf(data: TensorData): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

/** The bytes that a file has for the elements of a dtype. */
export function storedElements(data: TensorData, dtype?: DType): Uint8Array {
  if (dtype !== "float16" && dtype !== "bfloat16") return bytesOf(data);
  const words = new Int32Array(data.buffer, data.byteOffset, data.length);
  const halves = new Uint16Array(data.length);
  for (let i = 0; i < halves.length; i++)
    halves[i] = dtype === "float16" ? toFloat16(words[i], data[i]) : toBfloat16(words[i]);
  return new Uint8Array(halves.buffer);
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
