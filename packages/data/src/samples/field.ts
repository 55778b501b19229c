import type { DType, Shape } from "@kindling/tensor";
import { sizeOf } from "@kindling/tensor/internal";
import { type PixelView, unreadView } from "./pixel-view.ts";
import { isArrayField, isImage, type NumberArray, type Padding, withShape } from "./sample.ts";

/** One sample's value for one field. Its kind follows from its JavaScript type, never from what it holds. */
export interface Field {
  readonly kind: DType | "image";
  readonly shape: Shape;
  readonly data: NumberArray | readonly number[];
  readonly padding?: Padding;
  /** For an image whose pixels are not in order in `data`. */
  readonly view?: PixelView;
}

const SCALAR_KINDS: Partial<Record<string, DType>> = { number: "float32", bigint: "int32", boolean: "bool" };
const SCALAR: Shape = [];

/** Null for what is not a field: tuples, objects, text, and things that cannot be collated. */
export function asField(value: unknown): Field | null {
  const scalarKind = SCALAR_KINDS[typeof value];
  if (scalarKind) return { kind: scalarKind, shape: SCALAR, data: [Number(value)] };
  const view = unreadView(value);
  if (view) return { kind: "image", shape: view.axes.map(({ size }) => size), data: view.data, view };
  if (isImage(value)) return checked({ kind: "image", shape: value.shape, data: value.pixels });
  if (isArrayField(value)) {
    const { data, shape, dtype, padding } = withShape(value);
    return checked({ kind: dtype ?? dtypeOf(data), shape, data, padding });
  }
  return Array.isArray(value) ? fromNested(value) : null;
}

function dtypeOf(data: NumberArray): DType {
  if (data instanceof Float32Array || data instanceof Float64Array) return "float32";
  return data instanceof Uint8Array || data instanceof Uint8ClampedArray ? "uint8" : "int32";
}

function checked(field: Field): Field {
  const { shape, data } = field;
  if (sizeOf(shape) === data.length) return field;
  throw new RangeError(`shape [${shape.join(", ")}] holds ${sizeOf(shape)} elements, but the data has ${data.length}`);
}

function fromNested(list: unknown[]): Field | null {
  const shape: number[] = [];
  let level = [list] as unknown[];
  while (Array.isArray(level[0])) {
    const { length } = level[0];
    if (shape.length > 32 || !level.every((item) => Array.isArray(item) && item.length === length)) return null;
    shape.push(length);
    level = level.flat();
  }
  const type = level.length === 0 ? "number" : typeof level[0];
  const kind = SCALAR_KINDS[type];
  const isUniform = level.length === sizeOf(shape) && level.every((item) => typeof item === type);
  return kind && isUniform ? { kind, shape, data: level.map(Number) } : null;
}
