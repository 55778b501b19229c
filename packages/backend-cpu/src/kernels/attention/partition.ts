import type { AttentionKernel } from "@kindling/graph";
import type { Work } from "../../codegen/kernel-builder.ts";
import { itemsPerTask, product, roundUp } from "../../codegen/sizes.ts";
import type { Target } from "../../codegen/target.ts";

/** A tile of scores and the operands around it fit the first cache or two. Only its keys affect the order of a sum. */
export const TILE = { queries: 64, keys: 96 } as const;
/** As many as scratch and the tables of a product have room for. */
export const MAX_FEATURES = 256;
/** What the masks and the exponential of one score cost, in multiply-adds. */
const SOFTMAX_COST = 40;

/** A *unit* is one span of queries by one span of keys, of one matrix of scores. */
export interface AttentionPartition extends AttentionKernel, Work {
  readonly batch: readonly number[];
  readonly queries: { readonly total: number; readonly span: number };
  readonly keys: { readonly total: number; readonly span: number };
  readonly units: { readonly total: number; readonly span: number };
}

/**
 * One pass gives all three gradients, but then a matrix cannot be shared among threads. Where that would idle too many,
 * one pass is by queries and another by keys. They take each sum in the same order, so the bits stay the same.
 */
export function partitionAttention(kernel: AttentionKernel, target: Target): AttentionPartition[] {
  const { ofQuery, ...ofKeys } = kernel.stores;
  if (!ofKeys.ofKey && !ofKeys.ofValue) return [cut(kernel, target, TILE.queries, Infinity)];
  const count = product(kernel.loads.query.sizes.slice(0, -2));
  // Two passes take seven products for five.
  if (5 * roundUp(count, target.threads) <= 7.5 * count) return [cut(kernel, target, Infinity, Infinity)];
  const byKeys = cut({ ...kernel, stores: ofKeys }, target, Infinity, 2 * TILE.keys);
  return ofQuery ? [cut({ ...kernel, stores: { ofQuery } }, target, TILE.queries, Infinity), byKeys] : [byKeys];
}

function cut(kernel: AttentionKernel, { lanes }: Target, querySpan: number, keySpan: number): AttentionPartition {
  const { query, value, gradient } = kernel.loads;
  const batch = query.sizes.slice(0, -2);
  const [[queries, features], [keys, valueFeatures]] = [query.sizes.slice(-2), value.sizes.slice(-2)];
  const spans = [Math.min(querySpan, queries), Math.min(keySpan, keys)];
  const units = product(batch) * Math.ceil(queries / spans[0]) * Math.ceil(keys / spans[1]);
  const perScore = (gradient ? 2.5 : 1) * (features + valueFeatures) + SOFTMAX_COST;
  // A lone query takes about as long as six, as it waits for memory.
  const cycles = (product(batch) * Math.max(queries, 6) * keys * perScore) / (2 * lanes);
  const unitsPerTask = itemsPerTask(units, cycles / units);
  return {
    ...kernel,
    batch,
    queries: { total: queries, span: spans[0] },
    keys: { total: keys, span: spans[1] },
    units: { total: units, span: unitsPerTask },
    tasks: Math.ceil(units / unitsPerTask),
    cycles,
  };
}
