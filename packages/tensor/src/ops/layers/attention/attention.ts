import { t } from "@kindling/dispatch";
import type { Shape } from "@kindling/graph";
import { formatShape, opError } from "../../../core/errors.ts";
import { broadcastShapes } from "../../../core/shape.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { Varying } from "../../../core/trace.ts";
import { op, tensorType } from "../../op.ts";
import { assertFloat } from "../../promotion.ts";
import { assertBetween } from "../arguments.ts";
import { attendComposite, type WithSegments } from "./composite.ts";
import { attendFused, canFuse } from "./fused.ts";
import { assertMask, bandOf, segmentsOf } from "./masks.ts";
import { dropoutOf, type SoftmaxSettings } from "./weights.ts";

const HEADS = -3;
/** Only `KVCache` can give one that varies. */
const position = t.custom<number>(t.int.name, (value) => Number.isSafeInteger(value) || value instanceof Varying);

/**
 * `softmax(query @ keyᵀ * scale + attnMask) @ value` over the last two dimensions. In a bool mask, true means
 * attend; a query that may attend to nothing gives zeros. With `enableGqa`, groups of query heads share a key and a
 * value head. A query sees only keys less than `window` places from it, and the first query is at `queryOffset` among
 * the keys. With `segmentIds`, int32 `[batch, length]`, it sees only those that have its own id, so that one row can
 * hold several sequences. For long contexts, memory grows linearly.
 */
export const scaledDotProductAttention = op("scaledDotProductAttention", {
  args: [tensorType.arg("query"), tensorType.arg("key"), tensorType.arg("value"), tensorType.optional("attnMask")],
  options: {
    dropoutP: t.number.default(0),
    isCausal: t.boolean.default(false),
    scale: t.nullable(t.number).default(null),
    enableGqa: t.boolean.default(false),
    window: t.nullable(t.int).default(null),
    queryOffset: position.default(0),
    segmentIds: t.nullable(tensorType).default(null),
  },
  returns: tensorType,
  meta: { category: "attention" },
}).implement((query, key, value, mask, { dropoutP, scale, enableGqa, segmentIds, ...reach }) => {
  assertFloat({ query, key, value });
  assertBetween("dropoutP", dropoutP, 0, 1);
  const sharing = enableGqa ? headsPerKey(query, key, value) : 1;
  const full = scoresShape(query, key, value, sharing);
  if (mask) assertMask(mask, full);
  const segments = segmentIds && segmentsOf(segmentIds, full, reach.queryOffset);

  // The query heads that share a key head get a dimension of their own, along which keys and values broadcast.
  const heads = full.at(HEADS) ?? 1;
  const grouped = (shape: Shape): Shape => {
    if (sharing === 1) return shape;
    const size = shape[shape.length + HEADS];
    return shape.toSpliced(HEADS, 1, ...(size === heads ? [heads / sharing, sharing] : [size, 1]));
  };
  const aligned = (x: Tensor): Tensor =>
    sharing === 1 && x.ndim === full.length ? x : x.reshape(grouped([...full.slice(x.ndim).fill(1), ...x.shape]));
  const operands = [query, key, value, mask, segments].map((x) => x && aligned(x)) as WithSegments;
  const settings: SoftmaxSettings = {
    shape: grouped(full),
    scale: scale ?? 1 / Math.sqrt(query.size(-1) || 1),
    band: bandOf(reach, full),
    dropout: dropoutOf(dropoutP),
  };
  const result = (canFuse(operands, settings) ? attendFused : attendComposite)(operands, settings);
  return sharing === 1 ? result : result.reshape(full.with(-1, value.size(-1)));
});

function describe(query: Tensor, key: Tensor, value: Tensor): string {
  return `query ${formatShape(query.shape)}, key ${formatShape(key.shape)} and value ${formatShape(value.shape)}`;
}

function headsPerKey(query: Tensor, key: Tensor, value: Tensor): number {
  const [queries, keys, values] = [query, key, value].map(({ shape }) => shape.at(HEADS) ?? 0);
  if (keys === values && queries > 0 && queries % keys === 0) return queries / keys;
  throw opError(
    "enableGqa needs shapes [..., heads, length, features], with as many key heads as value heads, and a multiple " +
      `of that for the query; got ${describe(query, key, value)}`,
  );
}

function scoresShape(query: Tensor, key: Tensor, value: Tensor, sharing: number): Shape {
  const hasMatrices = query.ndim >= 2 && key.ndim >= 2 && value.ndim >= 2;
  if (!hasMatrices || query.size(-1) !== key.size(-1) || key.size(-2) !== value.size(-2)) {
    throw opError(`${describe(query, key, value)} must have shapes [..., L, E], [..., S, E] and [..., S, V]`);
  }
  const batches = [query, key, value].map(({ shape }, i): Shape => {
    const batch = shape.slice(0, -2);
    return i > 0 && sharing > 1 ? batch.with(-1, 1) : batch;
  });
  try {
    return [...batches.reduce(broadcastShapes), query.size(-2), key.size(-2)];
  } catch {
    throw opError(
      `the leading dimensions of ${describe(query, key, value)} do not broadcast. ` +
        "For fewer key heads than query heads, pass enableGqa.",
    );
  }
}
