import { type DType, type Quantization, type Tensor, tensor } from "@kindling/tensor";
import type { Case } from "./topic.ts";

/** A tensor as the files hold it. */
export interface GoldenTensor {
  readonly dtype: DType;
  readonly shape: number[];
  readonly data: number[];
  /** What to do to it before it is used. */
  readonly quantization?: Quantization;
}

const NON_FINITE = new Set<unknown>(["NaN", "Infinity", "-Infinity"]);

/** The cases in one file, with non-finite numbers turned from strings into numbers. */
export function parseCases(path: string, bytes: Uint8Array): Case[] {
  try {
    const text = new TextDecoder().decode(bytes);
    const cases: unknown = JSON.parse(text, (_, value: unknown) => (NON_FINITE.has(value) ? Number(value) : value));
    if (Array.isArray(cases) && cases.every((each) => typeof each?.name === "string")) return cases;
    throw new Error("expected an array of cases, each with a name");
  } catch (error) {
    throw new Error(`${path}: ${(error as Error).message}`, { cause: error });
  }
}

export function isGoldenTensor(value: unknown): value is GoldenTensor {
  return typeof value === "object" && value !== null && "dtype" in value && "shape" in value && "data" in value;
}

export function toTensor({ dtype, shape, data, quantization }: GoldenTensor, requiresGrad = false): Tensor {
  const made = tensor(data, { dtype, shape, requiresGrad });
  return quantization ? made.quantize(quantization) : made;
}

/**
 * Makes the tensors in `value`, through lists and objects. `grads` has the same nesting: a tensor requires a
 * gradient where it has an entry that is not null.
 */
export function decode<T = unknown>(value: unknown, grads?: unknown): T {
  if (isGoldenTensor(value)) return toTensor(value, isGoldenTensor(grads)) as T;
  if (typeof value !== "object" || value === null) return value as T;
  const decodeAt = (key: string | number): unknown => decode(Reflect.get(value, key), Reflect.get(Object(grads), key));
  if (Array.isArray(value)) return value.map((_, index) => decodeAt(index)) as T;
  return Object.fromEntries(Object.keys(value).map((key) => [key, decodeAt(key)])) as T;
}

/** To spread at the end of a call: nothing when there are no options, as a function that takes none refuses `{}`. */
export function trailing(options: object = {}): object[] {
  return Object.keys(options).length > 0 ? [options] : [];
}
