import { t } from "@kindling/dispatch";
import { sameNumbers } from "@kindling/graph";
import { formatShape, opError } from "../../core/errors.ts";
import { broadcastShapes, resolveDim } from "../../core/shape.ts";
import type { Tensor } from "../../core/tensor.ts";
import { input, op, tensorType } from "../op.ts";
import { existingDim } from "../shape/arguments.ts";
import { boxRegion } from "../shape/layouts.ts";
import { partOf } from "../shape/parts.ts";
import { inShape, packed, spreadTo } from "../shape/rearrange.ts";
import { assertIntegers, assertVector, assertWithin, atLeastVector, BY_INDEX, INDEX_OP } from "./arguments.ts";
import { checkedIndex, FROM_ZERO } from "./range-check.ts";
import { slicesAt, taken } from "./take.ts";

/** One element for each index: along `dim` 1, `result[i][j] = input[i][index[i][j]]`. */
export const gather = op("gather", { args: BY_INDEX, returns: tensorType, meta: INDEX_OP }).implement(
  (x, dim, index): Tensor => {
    assertIntegers("index", index);
    const [source, positions] = [atLeastVector(x), atLeastVector(index)];
    const at = resolveDim(dim, source.ndim);
    assertWithin(positions, "the input", source, at);
    const reached = positions.shape.with(at, source.shape[at]);
    const part = sameNumbers(reached, source.shape) ? source : partOf(source, boxRegion(reached));
    const result = taken([part, checkedIndex(positions, source.shape[at], FROM_ZERO)], at);
    return index.ndim === 0 ? packed([result], []) : result;
  },
);

/** The slices along `dim` at each of a vector of indices. */
export const indexSelect = op("indexSelect", { args: BY_INDEX, returns: tensorType, meta: INDEX_OP }).implement(
  (x, dim, index): Tensor => {
    assertIntegers("index", index);
    assertVector("index", index);
    const at = resolveDim(dim, x.ndim);
    if (x.ndim === 0 && index.numel() !== 1) throw opError(`a scalar takes one index, not ${index.numel()}`);
    const positions = checkedIndex(index, x.size(at), FROM_ZERO);
    return slicesAt(atLeastVector(x), at, inShape(positions, x.ndim === 0 ? [] : [index.numel()]));
  },
);

/** Like `gather`, but the other dimensions broadcast. Without `dim`, both tensors are flattened first. */
export const takeAlongDim = op("takeAlongDim", {
  args: [input, tensorType.arg("indices")],
  options: { dim: t.nullable(t.int).default(null) },
  positional: ["dim"],
  returns: tensorType,
  meta: INDEX_OP,
}).implement((x, indices, { dim }): Tensor => {
  assertIntegers("indices", indices);
  if (dim === null) return indexSelect(x.flatten(), 0, indices.flatten());
  if (indices.ndim !== x.ndim) {
    const shapes = `indices has shape ${formatShape(indices.shape)} and the input ${formatShape(x.shape)}`;
    throw opError(`${shapes}, but they must have as many dimensions`);
  }
  const at = existingDim(x, dim);
  const shape = broadcastShapes(x.shape.with(at, 1), indices.shape).with(at, x.shape[at]);
  return taken([spreadTo(x, shape), checkedIndex(indices, x.shape[at], FROM_ZERO)], at);
});
