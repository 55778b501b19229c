import type { ScalarType } from "@kindling/graph";

/** From narrowest to widest, which is the order of promotion. */
export const DTYPES = ["bool", "uint8", "int32", "float32"] as const;
/** The type of a tensor's elements. */
export type DType = (typeof DTYPES)[number];

/** The host's form of a tensor's elements; `bool` is a `Uint8Array` of zeros and ones. */
export type TensorData = Float32Array | Int32Array | Uint8Array;

export function scalarTypeOf(dtype: DType): ScalarType {
  return dtype === "float32" ? "f32" : dtype === "bool" ? "bool" : "i32";
}

export function dtypeOf(type: ScalarType): DType {
  return type === "f32" ? "float32" : type === "i32" ? "int32" : "bool";
}

export function promoteTypes(a: DType, b: DType): DType {
  return a === b || DTYPES.indexOf(a) > DTYPES.indexOf(b) ? a : b;
}
