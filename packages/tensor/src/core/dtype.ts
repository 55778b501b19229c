import { FORMATS, type Format, type ScalarType } from "@kindling/graph";

/** From narrowest to widest, which is the order of promotion. */
export const DTYPES = ["bool", "uint8", "int32", "float16", "bfloat16", "float32"] as const;
/** The type of a tensor's elements. */
export type DType = (typeof DTYPES)[number];

/** The host's form of a tensor's elements: any floats are a `Float32Array`, and `bool` is a `Uint8Array` of 0 and 1. */
export type TensorData = Float32Array | Int32Array | Uint8Array;

/** Blocks of 32 whole numbers of 8 or 4 bits, with a scale of 2 bytes for each. */
export type Quantization = keyof typeof QUANTIZED;
export const QUANTIZED = { int8: "q8", int4: "q4" } as const;

/** How a dtype is stored. A float32 tensor may also lie on any narrower floats, which it then reads exactly. */
export const FORMAT_OF: Readonly<Record<DType, Format>> = {
  bool: "b8",
  uint8: "u8",
  int32: "i32",
  float16: "f16",
  bfloat16: "bf16",
  float32: "f32",
};

/** The bits of each float's significand. */
export const DIGITS: Readonly<Partial<Record<DType, number>>> = { float16: 11, bfloat16: 8, float32: 24 };

/** Whether it has fractions and gradients. */
export function isFloat(dtype: DType): boolean {
  return dtype === "float32" || isHalf(dtype);
}

/** Whether it is a float of 2 bytes. */
export function isHalf(dtype: DType): boolean {
  return dtype === "float16" || dtype === "bfloat16";
}

export function scalarTypeOf(dtype: DType): ScalarType {
  return dtype === "float32" ? "f32" : FORMATS[FORMAT_OF[dtype]].type;
}

export function dtypeOf(type: ScalarType): DType {
  return type === "f32" ? "float32" : type === "i32" ? "int32" : "bool";
}

export function promoteTypes(a: DType, b: DType): DType {
  if (a === b) return a;
  if (isHalf(a) && isHalf(b)) return "float32";
  return DTYPES.indexOf(a) > DTYPES.indexOf(b) ? a : b;
}
