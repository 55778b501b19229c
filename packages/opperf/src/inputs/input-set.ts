import { type DType, type Shape, Tensor, type TensorLike } from "@kindling/tensor";
import { checkOptions, is, isPlainObject } from "@kindling/tensor/internal";
import { oneOf } from "./checks.ts";
import type { OpEntry } from "./ops.ts";

export const DTYPES: readonly DType[] = ["float32", "float16", "bfloat16", "int32", "uint8", "bool"];

/**
 * The arguments and options of one call, by their names in the op's signature. In place of a tensor give a shape,
 * a `TensorSpec` or a `Tensor`: `{ input: [1024, 1024], dim: 1 }`.
 */
export type InputSet = Readonly<Record<string, unknown>>;

/** How to make an input: from `shape`, with seeded random values, or from `data`. */
export interface TensorSpec {
  readonly shape?: Shape;
  readonly data?: TensorLike;
  readonly dtype?: DType;
  /** Values are uniform in [low, high). Without either, floats are standard normal and integers are 1 to 9. */
  readonly low?: number;
  readonly high?: number;
  /** Store it with its last two dimensions swapped, so that it is not contiguous. */
  readonly transposed?: boolean;
  /** By default true for floats, except targets, masks, running statistics and a loss's weights. */
  readonly requiresGrad?: boolean;
}

type Type = OpEntry["signature"]["returns"];

const SPEC_RULES = {
  shape: is.optional(is.that("a shape", isShape)),
  data: is.optional(is.anything),
  dtype: is.optional(is.oneOf(...DTYPES)),
  low: is.optional(is.finite),
  high: is.optional(is.finite),
  transposed: is.optional(is.boolean),
  requiresGrad: is.optional(is.boolean),
};

/** A copy of `inputs` with `replace(source, parameter)` wherever the op's signature wants a tensor. */
export function mapTensors(
  { name, signature }: OpEntry,
  inputs: InputSet,
  replace: (source: TensorSpec | Tensor, parameter: string) => unknown,
): InputSet {
  const types = new Map([...signature.args.map(({ name, type }) => [name, type] as const), ...signature.options]);
  for (const key of Object.keys(inputs)) oneOf(`parameter of ${name}`, key, [...types.keys()]);
  const mapped = Object.entries(inputs).map(([parameter, given]) => [
    parameter,
    mapValue(types.get(parameter) as Type, given, (source) => replace(source, parameter)),
  ]);
  return Object.fromEntries(mapped);
}

/** A value that fits no case here is left for the op itself to accept or refuse. */
function mapValue(type: Type, value: unknown, replace: (source: TensorSpec | Tensor) => unknown): unknown {
  if (value instanceof Tensor) return replace(value);
  if (typeof value !== "object" || value === null) return value;
  const choices = alternativesOf(type);
  if (choices.some(({ kind }) => kind === "dispatched") && !type.accepts(value)) {
    if (isPlainObject(value)) return replace(checkedSpec(value));
    if (isShape(value)) return replace({ shape: value });
  }
  const container = choices.find(({ kind }) =>
    Array.isArray(value) ? kind === "list" || kind === "tuple" : kind === "record",
  );
  if (!container) return value;
  const mapItem = (item: unknown, at: number): unknown =>
    mapValue(container.members[at] ?? container.members[0], item, replace);
  if (Array.isArray(value)) return value.map(mapItem);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapItem(item, 0)]));
}

export function alternativesOf(type: Type): Type[] {
  return type.kind === "union" ? type.members.flatMap(alternativesOf) : [type];
}

function isShape(value: unknown): value is Shape {
  return Array.isArray(value) && value.every((size) => Number.isSafeInteger(size) && size >= 0);
}

function checkedSpec(given: TensorSpec): TensorSpec {
  const spec = checkOptions("", given, SPEC_RULES);
  if ((spec.shape === undefined) !== (spec.data === undefined)) return spec;
  throw new TypeError("a tensor needs either a shape or data");
}
