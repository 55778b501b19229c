import type { Tensor } from "../core/tensor.ts";
import { copy } from "./copy.ts";
import { record } from "./record.ts";

// These work along one dimension of a float or integer tensor that has at least one.

/** The running sum or product. */
export function scan(reducer: "sum" | "prod", source: Tensor, dim: number): Tensor {
  return record({ kind: "scan", dim, reducer }, [source.view], { shape: source.shape, dtype: source.dtype });
}

/** The int32 indices that sort, stably. NaN is the largest. */
export function sortIndices(source: Tensor, dim: number, descending: boolean): Tensor {
  return record({ kind: "sort", dim, descending }, [source.view], { shape: source.shape, dtype: "int32" });
}

/**
 * A copy of `base` where each element of `source` is added to, or replaces, the one at `index` along `dim`, in
 * order. `index` and `source` have one shape, which is the base's but for `dim`; expanded views are fine, and an
 * index that only varies along `dim` is fastest. Indices out of range are skipped, so guard them first.
 */
export function scatterAlong(mode: "add" | "set", base: Tensor, dim: number, index: Tensor, source: Tensor): Tensor {
  if (index.numel() === 0) return copy(base);
  const operands = [base.view, index.view, source.view];
  return record({ kind: "scatter", dim, mode }, operands, { shape: base.shape, dtype: base.dtype });
}
