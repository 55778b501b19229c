import type { Shape } from "@kindling/graph";
import { formatShape, opError } from "../../../core/errors.ts";
import { broadcastsTo } from "../../../core/shape.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { Varying } from "../../../core/trace.ts";
import { dataNumber } from "../../../primitives/map.ts";
import { where } from "../../elementwise/where.ts";
import { assertBetween } from "../arguments.ts";
import type { SoftmaxSettings } from "./weights.ts";

/** The options that hide keys by their position. */
interface Reach {
  readonly isCausal: boolean;
  readonly window: number | null;
  readonly queryOffset: number | Varying;
}

export function bandOf({ isCausal, window, queryOffset }: Reach, scores: Shape): SoftmaxSettings["band"] {
  if (typeof queryOffset === "number") assertBetween("queryOffset", queryOffset, 0);
  if (window !== null) assertBetween("window", window, 1);
  if (!isCausal && window === null) return null;
  const [queries, keys] = scores.slice(-2);
  const distance = (window ?? Infinity) - 1;
  return Varying.derive(queryOffset, (offset) =>
    [offset - distance, offset + (isCausal ? 0 : distance)].map((diagonal) =>
      dataNumber(Math.max(-queries, Math.min(diagonal, keys)), "int32"),
    ),
  );
}

/** The ids, checked, as a mask along the keys would be: `[batch, 1, ..., 1, length]`. */
export function segmentsOf(ids: Tensor, scores: Shape, queryOffset: number): Tensor {
  if (ids.dtype !== "int32") throw opError(`segmentIds must be int32, not ${ids.dtype}`, TypeError);
  const [queries, keys] = scores.slice(-2);
  if (queries !== keys || queryOffset !== 0) {
    throw opError(
      `segmentIds needs the queries and keys of the same tokens, but there are ${queries} queries at offset ` +
        `${queryOffset}, and ${keys} keys`,
    );
  }
  const shape = scores.map((_, dim) => (dim < ids.ndim - 1 ? ids.shape[dim] : 1)).with(-1, keys);
  if (ids.ndim < scores.length && ids.shape.at(-1) === keys && broadcastsTo(shape, scores)) return ids.reshape(shape);
  throw opError(
    `segmentIds must have shape [batch, length] or [length] for scores of ${formatShape(scores)}, ` +
      `not ${formatShape(ids.shape)}`,
  );
}

/** A mask that also hides the keys of other segments than a query's. */
export function withinSegments(mask: Tensor | null, ofKeys: Tensor | null, ofQueries = ofKeys): Tensor | null {
  if (!ofKeys || !ofQueries) return mask;
  const same = ofQueries.transpose(-1, -2).eq(ofKeys);
  if (!mask) return same;
  return mask.dtype === "bool" ? mask.logicalAnd(same) : where(same, mask, -Infinity);
}

export function assertMask({ dtype, shape }: Tensor, scores: Shape): void {
  if (dtype !== "bool" && dtype !== "float32") {
    throw opError(`attnMask must be bool (true attends) or float32 (added to the scores), not ${dtype}`, TypeError);
  }
  if (broadcastsTo(shape, scores)) return;
  throw opError(`attnMask of shape ${formatShape(shape)} does not broadcast to the scores' ${formatShape(scores)}`);
}
