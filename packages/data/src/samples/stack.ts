import type { DType, Shape } from "@kindling/tensor";
import { isFloat, sameNumbers, sizeOf } from "@kindling/tensor/internal";
import type { Field } from "./field.ts";
import { copyView } from "./pixel-view.ts";
import type { Image } from "./sample.ts";

/** One field of a whole batch, in ordinary memory. */
export class Stacked {
  /** Bytes stand for floats from 0 to 1, which the device makes faster than this thread would. */
  readonly data: Float32Array | Int32Array | Uint8Array;
  readonly shape: Shape;
  readonly dtype: DType;

  constructor(dtype: DType, shape: Shape, inBytes: boolean) {
    this.dtype = dtype;
    this.shape = shape;
    this.data = take(inBytes ? Uint8Array : isFloat(dtype) ? Float32Array : Int32Array, sizeOf(shape));
  }

  /** Call it once the data has been uploaded. */
  release(): void {
    if (this.data.byteLength >= WORTH_REUSING) spare = new WeakRef(this.data);
  }
}

const WORTH_REUSING = 2 ** 16;
/** The last batch's large field. Megabytes of garbage for each batch would keep the collector running. */
let spare: WeakRef<Stacked["data"]> | undefined;

/** With any contents. */
function take(Type: new (length: number) => Stacked["data"], length: number): Stacked["data"] {
  const data = spare?.deref();
  if (!(data instanceof Type && data.length === length)) return new Type(length);
  spare = undefined;
  return data;
}

export function stack(fields: readonly Field[]): Stacked {
  const [{ kind, padding }] = fields;
  const shape = commonShape(fields);
  const inBytes = kind === "image" && fields.every(({ data }) => (data as Image["pixels"]).BYTES_PER_ELEMENT === 1);
  const stacked = new Stacked(kind === "image" ? "float32" : kind, [fields.length, ...shape], inBytes);
  const { data } = stacked;
  if (padding) data.fill(isFloat(stacked.dtype) ? padding.value : checkInt32(padding.value));
  const size = sizeOf(shape);
  fields.forEach((field, i) => {
    if (kind === "image") copyPixels(field, data.subarray(i * size, (i + 1) * size));
    else if (padding) copyInto(data.subarray(i * size), shape, fitted(field), field.shape);
    else data.set(fitted(field), i * size);
  });
  return stacked;
}

function commonShape(fields: readonly Field[]): Shape {
  const [first] = fields;
  for (const { kind, shape } of fields) {
    if (kind !== first.kind) throw new TypeError(`one sample has ${first.kind} and another ${kind}`);
    if (first.padding ? shape.length === first.shape.length : sameNumbers(shape, first.shape)) continue;
    const fix = kind === "image" ? "Resize the images" : "To fill out the shorter, wrap the field in padded()";
    throw new RangeError(`one sample has shape [${first.shape.join(", ")}] and another [${shape.join(", ")}]. ${fix}.`);
  }
  if (!first.padding) return first.shape;
  const { multipleOf } = first.padding;
  return first.shape.map((_, dim) => {
    const largest = fields.reduce((most, { shape }) => Math.max(most, shape[dim]), 0);
    return dim === 0 ? Math.ceil(largest / multipleOf) * multipleOf : largest;
  });
}

function copyPixels({ data, view }: Field, target: Stacked["data"]): void {
  if (data instanceof Float32Array || data instanceof Float64Array) {
    throw new TypeError("an image's pixels must be whole numbers of 8 or 16 bits. Give floats as { data, shape }.");
  }
  if (view) copyView(view, target);
  else target.set(data);
  const white = data instanceof Uint16Array ? 65_535 : 255;
  if (target instanceof Float32Array) for (let i = 0; i < target.length; i++) target[i] /= white;
}

/** Copies a block into the first corner of one at least as large. */
function copyInto(target: Stacked["data"], outer: Shape, source: Field["data"], inner: Shape): void {
  const [outerRow, innerRow] = [outer.slice(1), inner.slice(1)];
  if (sameNumbers(outerRow, innerRow)) {
    target.set(source);
    return;
  }
  const [targetStep, sourceStep] = [sizeOf(outerRow), sizeOf(innerRow)];
  for (let row = 0; row < inner[0]; row++) {
    copyInto(
      target.subarray(row * targetStep),
      outerRow,
      source.slice(row * sourceStep, (row + 1) * sourceStep),
      innerRow,
    );
  }
}

/** The data, once it is certain that copying it will not wrap or truncate an integer. */
function fitted({ kind, data }: Field): Field["data"] {
  if (isFloat(kind as DType) || data instanceof Int32Array || data instanceof Uint8Array) return data;
  for (let i = 0; i < data.length; i++) checkInt32(data[i]);
  return data;
}

function checkInt32(value: number): number {
  if (value === (value | 0)) return value;
  throw new RangeError(`${value} does not fit int32`);
}
