import { DATA_TYPES, type DataType } from "../format/tensors.ts";
import type { DeviceType } from "./known.ts";

/** What each of ONNX's types is computed as. The other integers are missing as they would not wrap where they must. */
const COMPUTED_AS: Readonly<Partial<Record<DataType, DeviceType>>> = {
  float32: "float32",
  float64: "float32",
  float16: "float32",
  bfloat16: "float32",
  int32: "int32",
  int64: "int32",
  uint8: "uint8",
  bool: "bool",
};

const STRING = 8;

export function elementType(code: number): { name: DataType; dtype: DeviceType } {
  const name = (Object.keys(DATA_TYPES) as DataType[]).find((each) => DATA_TYPES[each][0] === code);
  const dtype = name && COMPUTED_AS[name];
  if (name && dtype) return { name, dtype };
  throw new Error(`of type ${name ?? (code === STRING ? "string" : code)}`);
}
