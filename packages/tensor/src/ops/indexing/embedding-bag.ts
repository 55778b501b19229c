import { t } from "@kindling/dispatch";
import { type Expr, sameNumbers } from "@kindling/graph";
import { formatShape, opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { filled } from "../../primitives/copy.ts";
import { scan, scatterAlong, sortIndices } from "../../primitives/lines.ts";
import { along, Formula, linearIndex, map, structural } from "../../primitives/map.ts";
import { arange } from "../create/range.ts";
import { input, op, tensorType } from "../op.ts";
import { assertFloat } from "../promotion.ts";
import { constantLike } from "../shape/arguments.ts";
import { assertIntegers, INDEX_OP } from "./arguments.ts";
import { lookUp } from "./embedding.ts";
import { scattered, slicesAt, taken } from "./take.ts";

/** How many bags there are, and the number of each index's bag. One past the last is for indices that are left out. */
interface Bags {
  readonly count: number;
  readonly owners: Tensor;
}

/**
 * The mean, sum or maximum of the rows of `weight` for each bag of indices: a row of `[bags, length]`, or the part of a
 * vector from one of `offsets` to the next. `paddingIdx` is left out, and an empty bag gives zeros.
 */
export const embeddingBag = op("embeddingBag", {
  args: [input, tensorType.arg("weight"), tensorType.optional("offsets"), tensorType.optional("perSampleWeights")],
  options: {
    mode: t.literal("mean", "sum", "max").default("mean"),
    includeLastOffset: t.boolean.default(false),
    paddingIdx: t.nullable(t.int).default(null),
  },
  returns: tensorType,
  meta: INDEX_OP,
}).implement((indices, weight, offsets, perSampleWeights, { mode, includeLastOffset, paddingIdx }): Tensor => {
  assertFloat({ weight, perSampleWeights });
  if (indices.ndim !== (offsets ? 1 : 2) || (offsets && offsets.ndim !== 1)) {
    const given = `${formatShape(indices.shape)} and ${offsets ? formatShape(offsets.shape) : "none"}`;
    throw opError(
      `expected an input of [bags, length] without offsets, or a vector with a vector of them, not ${given}`,
    );
  }
  if (perSampleWeights && mode !== "sum") throw opError(`perSampleWeights need mode "sum", not "${mode}"`);
  if (perSampleWeights && !sameNumbers(perSampleWeights.shape, indices.shape)) {
    throw opError(
      `perSampleWeights has shape ${formatShape(perSampleWeights.shape)}, and the input ${formatShape(indices.shape)}`,
    );
  }
  const { rows, padding } = lookUp(indices.flatten(), weight, paddingIdx);
  const { count, owners } = offsets ? bagsAt(offsets, rows.numel(), includeLastOffset) : equalBags(indices);
  const bags = { count, owners: padding === null ? owners : owners.maskedFill(rows.eq(padding), count) };
  if (mode === "max" && rows.numel() > 0) return largest(weight, rows, bags);
  const vectors = slicesAt(weight, 0, rows);
  const sums = totals(perSampleWeights ? vectors.mul(perSampleWeights.flatten().unsqueeze(1)) : vectors, bags);
  return mode === "sum" ? sums : sums.div(totals(constantLike(weight, [rows.numel(), 1], 1), bags).clamp(1));
});

function equalBags({ shape: [count, length], device }: Tensor): Bags {
  return { count, owners: arange(count, { device }).repeatInterleave(length) };
}

function bagsAt(offsets: Tensor, length: number, includeLastOffset: boolean): Bags {
  assertIntegers("offsets", offsets);
  const [size] = offsets.shape;
  if (size === 0 && includeLastOffset) throw opError("includeLastOffset needs at least one offset");
  const last = structural(includeLastOffset ? size - 1 : -1);
  const starts = map(checkedOffset, [...along(offsets, [0]), linearIndex([size]), structural(length), last]);
  // An index is in the last bag that has started by then.
  const opened = scatterAlong(
    "add",
    filled([length], 0, "int32", offsets.device),
    0,
    starts,
    constantLike(starts, [size], 1),
  );
  return {
    count: size - Number(includeLastOffset),
    owners: length > 0 ? scan("sum", opened, 0).sub(1).clamp(0) : opened,
  };
}

const checkedOffset = new Formula((offsets: Expr, stride: Expr, at: Expr, length: Expr, last: Expr): Expr => {
  const [own, before] = [at, at.sub(1).max(0)].map((index) => offsets.gather(index.mul(stride)));
  return [
    own.guard(at.gt(0).or(own.eq(0)), (first) => `the first offset must be 0, not ${first}`),
    own.guard(own.ge(before), (next, previous) => `offsets must not fall, but ${next} follows ${previous}`, before),
    own.guard(own.le(length), (offset, most) => `offset ${offset} is past the input's ${most} indices`, length),
    own.guard(
      at.ne(last).or(own.ge(length)),
      (end, all) => `the last offset must be the input's length, ${all}, not ${end}`,
      length,
    ),
  ].reduce((a, b) => a.min(b));
});

function totals(vectors: Tensor, { count, owners }: Bags): Tensor {
  const zeros = filled([count + 1, vectors.size(1)], 0, "float32", vectors.device);
  return scattered([zeros, owners.unsqueeze(1), vectors], { mode: "add", dim: 0 })
    .narrow(0, 0, count)
    .clone();
}

/** Each column's rows are written to their bags from the least to the largest, and the first of equals last. */
function largest(weight: Tensor, rows: Tensor, { count, owners }: Bags): Tensor {
  const order = sortIndices(slicesAt(weight.detach(), 0, rows), 0, true).flip([0]);
  const none = filled([count, weight.size(1)], -1, "int32", weight.device);
  const winners = scatterAlong("set", none, 0, slicesAt(owners, 0, order), slicesAt(rows, 0, order));
  return taken([weight, winners.clamp(0)], 0).maskedFill(winners.lt(0), 0);
}
