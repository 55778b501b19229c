import { t } from "@kindling/dispatch";
import type { Reducer, Shape } from "@kindling/graph";
import { formatShape, opError } from "../../core/errors.ts";
import { resolveDim } from "../../core/shape.ts";
import { Tensor } from "../../core/tensor.ts";
import { copy } from "../../primitives/copy.ts";
import { reduce } from "../../primitives/reduce.ts";
import { input, intOrList, tensorType } from "../op.ts";

export const keepdim = t.boolean.default(false);
export const overDims = { dim: t.nullable(intOrList).default(null), keepdim };

/** The signature that most reductions share. */
export const reduction = {
  args: [input],
  options: overDims,
  positional: ["dim"],
  returns: tensorType,
  meta: { category: "reduce" },
} as const;

export interface SpanOptions {
  readonly dim: number | readonly number[] | null;
  readonly keepdim: boolean;
}

/** What a reduction runs over. */
export interface Span extends SpanOptions {
  /** The input's. */
  readonly shape: Shape;
  /** From the start, each once. */
  readonly dim: readonly number[];
  /** The input's shape with size 1 at each reduced dimension. */
  readonly keptShape: Shape;
  /** How many elements go into each result. */
  readonly count: number;
}

/** As in PyTorch, an empty list of dimensions means all of them. */
export function spanOf({ shape }: Tensor, options: SpanOptions): Span {
  const given = typeof options.dim === "number" ? [options.dim] : (options.dim ?? []);
  const resolved = given.map((dim) => resolveDim(dim, shape.length));
  const repeated = resolved.find((dim, i) => resolved.indexOf(dim) !== i);
  if (repeated !== undefined) throw opError(`dimension ${repeated} appears more than once in ${formatShape(given)}`);
  const dim = given.length > 0 && shape.length > 0 ? resolved : shape.map((_, d) => d);
  const keptShape = shape.map((size, d) => (dim.includes(d) ? 1 : size));
  return { shape, dim, keepdim: options.keepdim, keptShape, count: dim.reduce((count, d) => count * shape[d], 1) };
}

/** For reductions that have no value over no elements. */
export function assertNotEmpty({ count, shape, dim }: Span): void {
  if (count > 0) return;
  throw opError(`shape ${formatShape(shape)} has no elements to choose from along dimensions ${formatShape(dim)}`);
}

/** Reduces to the span's `keptShape`, without a gradient. */
export function reduceOver(reducer: Reducer, source: Tensor, span: Span): Tensor {
  return span.count === 1 ? copy(source) : reduce(reducer, source, span.dim);
}

/** Drops the reduced dimensions of a fresh result, unless they are to be kept. It has no gradient, and is no view. */
export function finished(kept: Tensor, span: Span): Tensor {
  if (span.keepdim) return kept;
  const { storage, shape, strides, offset } = kept.view;
  const stays = (_: number, d: number): boolean => !span.dim.includes(d);
  return Tensor.of({ storage, shape: shape.filter(stays), strides: strides.filter(stays), offset }, kept.dtype);
}

/** Undoes `finished`, so that a result or its gradient broadcasts against the input. */
export function aligned(result: Tensor, span: Span): Tensor {
  return span.keepdim || result.ndim === 0 ? result : result.reshape(span.keptShape);
}

/** Sums and products of bool and uint8 tensors are int32. */
export function widened(x: Tensor): Tensor {
  return x.dtype === "bool" || x.dtype === "uint8" ? x.to("int32") : x;
}
