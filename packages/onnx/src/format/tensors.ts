import type { HostArray } from "@kindling/io";
import { ELEMENT_TYPES, type ElementName, readElements, storedElements } from "@kindling/io/internal";
import type { TensorData } from "@kindling/tensor";
import { sizeOf } from "@kindling/tensor/internal";
import type { Proto } from "./schema.ts";

type ListField = "floatData" | "int32Data" | "int64Data" | "doubleData" | "uint64Data";
type ArrayType = { from(list: never): ArrayBufferView };

/** ONNX's types of element: the code, the name in `io`, and where and as what a file without `rawData` lists them. */
export const DATA_TYPES = {
  float32: [1, "F32", "floatData", Float32Array],
  uint8: [2, "U8", "int32Data", Uint8Array],
  int8: [3, "I8", "int32Data", Int8Array],
  uint16: [4, "U16", "int32Data", Uint16Array],
  int16: [5, "I16", "int32Data", Int16Array],
  int32: [6, "I32", "int32Data", Int32Array],
  int64: [7, "I64", "int64Data", BigInt64Array],
  bool: [9, "BOOL", "int32Data", Uint8Array],
  float16: [10, "F16", "int32Data", Uint16Array],
  float64: [11, "F64", "doubleData", Float64Array],
  uint32: [12, "U32", "uint64Data", { from: (list: bigint[]): Uint32Array => Uint32Array.from(list, Number) }],
  uint64: [13, "U64", "uint64Data", BigUint64Array],
  bfloat16: [16, "BF16", "int32Data", Uint16Array],
} as const satisfies Record<string, readonly [number, ElementName, ListField, ArrayType]>;

export type DataType = keyof typeof DATA_TYPES;

export function codeOf(type: DataType): number {
  return DATA_TYPES[type][0];
}

export function bytesPerElement(type: DataType): number {
  return ELEMENT_TYPES[DATA_TYPES[type][1]].bytes;
}

export function dataTypeOf(code: number): DataType {
  const type = (Object.keys(DATA_TYPES) as DataType[]).find((name) => codeOf(name) === code);
  if (type) return type;
  throw new Error(`elements of ONNX's type ${code} are not supported, only ${Object.keys(DATA_TYPES).join(", ")}`);
}

/** A tensor's little-endian elements, which fill its shape. External data must have been put into `rawData`. */
export function rawElements(tensor: Proto<"Tensor">): Uint8Array {
  const type = dataTypeOf(tensor.dataType);
  const [, , field, array] = DATA_TYPES[type];
  const stored = tensor[field].length > 0 ? (array as ArrayType).from(tensor[field] as never) : tensor.rawData;
  const expected = sizeOf(tensor.dims.map(Number)) * bytesPerElement(type);
  if (tensor.dims.some((size) => size < 0 || size >= 2 ** 31) || stored.byteLength !== expected) {
    throw new Error(`${stored.byteLength} bytes are not the elements of ${type} of shape [${tensor.dims.join(", ")}]`);
  }
  return new Uint8Array(stored.buffer, stored.byteOffset, stored.byteLength);
}

/** Floats become float32, and whole numbers other than uint8 become int32, which they must fit. */
export function readTensor(tensor: Proto<"Tensor">): HostArray {
  const element = ELEMENT_TYPES[DATA_TYPES[dataTypeOf(tensor.dataType)][1]];
  return { dtype: element.dtype, shape: tensor.dims.map(Number), data: readElements(rawElements(tensor), element) };
}

/** The `rawData` for a tensor's elements. Those of int32 may be written as int64, and floats in 2 bytes. */
export function writeElements(data: TensorData, type: DataType): Uint8Array {
  if (type === "int64") return new Uint8Array(BigInt64Array.from(data as Int32Array, BigInt).buffer);
  return storedElements(data, type === "float16" || type === "bfloat16" ? type : undefined);
}
