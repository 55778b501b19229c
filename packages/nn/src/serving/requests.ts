// Between what a server has, such as parsed JSON, and the tensors of a model.
import {
  type Device,
  type DType,
  type NestedArray,
  type Shape,
  type Tensor,
  type TensorLike,
  tensor,
} from "@kindling/tensor";
import { isPlainObject, mapTensors } from "@kindling/tensor/internal";

/** Elements in row-major order. */
interface Shaped {
  readonly data: TensorLike;
  readonly shape: Shape;
  readonly dtype?: DType;
}

/** An input of a model, with plain data allowed in place of each tensor. */
export type Given<T> = T extends Tensor
  ? Exclude<TensorLike, number | boolean> | Shaped | Tensor
  : T extends (...args: never) => unknown
    ? T
    : { readonly [Key in keyof T]: Given<T[Key]> };

/** An output of a model, with nested arrays in place of each tensor. */
export type Answer<T> = T extends Tensor ? NestedArray<number> : { [Key in keyof T]: Answer<T[Key]> };

/** One for all inputs, or by an argument's position or a field's name. */
export type DTypes = DType | readonly (DType | undefined)[] | Readonly<Record<string, DType>>;

/** Arrays of numbers become tensors. Lone numbers, text and tensors stay as they are. */
export function uploaded(inputs: readonly unknown[], dtypes: DTypes | undefined, device: Device): unknown[] {
  const upload = (value: unknown, key: string | number, outer?: DType): unknown => {
    const dtype = typeof dtypes === "object" && Object.hasOwn(dtypes, key) ? Reflect.get(dtypes, key) : outer;
    if (isShaped(value)) return tensor(value.data, { shape: value.shape, dtype: dtype ?? value.dtype, device });
    if (holdsNumbers(value)) return tensor(value, { dtype, device });
    if (Array.isArray(value)) return value.map((item) => upload(item, "", dtype));
    return isPlainObject(value) ? mapFields(value, (item, name) => upload(item, name, dtype)) : value;
  };
  return inputs.map((input, position) => upload(input, position, typeof dtypes === "string" ? dtypes : undefined));
}

/** Starts to read every tensor in `value` at once, and gives it with the results in their places. */
export async function downloaded(value: unknown, read: (tensor: Tensor) => Promise<unknown>): Promise<unknown> {
  const reads: Promise<unknown>[] = [];
  mapTensors(value, (each) => reads.push(read(each)));
  const results = (await Promise.all(reads)).values();
  return mapTensors(value, () => results.next().value);
}

/** The length of the first list among the inputs, or 0. */
export function rowsOf(value: unknown): number {
  if (isShaped(value)) return value.shape[0] ?? 0;
  if (Array.isArray(value) || holdsNumbers(value)) return (value as unknown[]).length;
  return isPlainObject(value) ? (Object.values(value).map(rowsOf).find(Boolean) ?? 0) : 0;
}

/** With each list of `rows` cut to its first `count`. */
export function firstRows(value: unknown, rows: number, count: number): unknown {
  if (isPlainObject(value) && !isShaped(value)) return mapFields(value, (item) => firstRows(item, rows, count));
  if (rowsOf(value) !== rows) return value;
  if (!isShaped(value)) return (value as unknown[]).slice(0, count);
  const data = value.data as number[];
  return { ...value, data: data.slice(0, (data.length / rows) * count), shape: value.shape.with(0, count) };
}

function isShaped(value: unknown): value is Shaped {
  return isPlainObject(value) && Array.isArray(value.shape) && holdsNumbers(value.data);
}

function holdsNumbers(value: unknown): value is TensorLike {
  if (!Array.isArray(value)) return ArrayBuffer.isView(value);
  return value.length === 0 || ["number", "boolean"].includes(typeof value[0]) || holdsNumbers(value[0]);
}

function mapFields(fields: object, change: (value: unknown, name: string) => unknown): object {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, change(value, name)]));
}
