import { t } from "@kindling/dispatch";
import { sameNumbers } from "@kindling/graph";
import { formatShape, opError } from "../../core/errors.ts";
import { resolveDim } from "../../core/shape.ts";
import type { Tensor } from "../../core/tensor.ts";
import { op, tensorType } from "../op.ts";
import { constantLike } from "../shape/arguments.ts";
import { boxRegion } from "../shape/layouts.ts";
import { overlaid, partOf } from "../shape/parts.ts";
import { packed } from "../shape/rearrange.ts";
import {
  assertIntegers,
  assertSameDtype,
  assertVector,
  assertWithin,
  atLeastVector,
  BY_INDEX,
  INDEX_OP,
} from "./arguments.ts";
import { checkedIndex, FROM_ZERO } from "./range-check.ts";
import { lineAlong, scattered } from "./take.ts";

/** A copy where, along `dim` 1, `result[i][index[i][j]] = src[i][j]`. Of two writes to one place, the last wins. */
export const scatter = op("scatter", {
  args: [...BY_INDEX, t.union(tensorType, t.number).arg("src")],
  returns: tensorType,
  meta: INDEX_OP,
}).implement(
  (x, dim, index, src): Tensor =>
    scatterInto("set", x, dim, index, typeof src === "number" ? constantLike(x, index.shape, src) : src),
);

/** A copy where, along `dim` 1, `result[i][index[i][j]] += src[i][j]`, always summed in the same order. */
export const scatterAdd = op("scatterAdd", {
  args: [...BY_INDEX, tensorType.arg("src")],
  returns: tensorType,
  meta: INDEX_OP,
}).implement((x, dim, index, src): Tensor => scatterInto("add", x, dim, index, src));

/** A copy where `alpha` times slice `i` of `source` along `dim` is added to slice `index[i]`. */
export const indexAdd = op("indexAdd", {
  args: [...BY_INDEX, tensorType.arg("source")],
  options: { alpha: t.number.default(1) },
  returns: tensorType,
  meta: INDEX_OP,
}).implement((x, dim, index, source, { alpha }): Tensor => {
  assertIntegers("index", index);
  assertVector("index", index);
  assertSameDtype("source", source, x);
  const [base, slices] = [atLeastVector(x), atLeastVector(source)];
  const at = resolveDim(dim, base.ndim);
  const expected = base.shape.with(at, index.numel());
  if (!sameNumbers(slices.shape, expected)) {
    const needs = `${index.numel()} indices into shape ${formatShape(x.shape)} need ${formatShape(expected)}`;
    throw opError(`source has shape ${formatShape(source.shape)}, but ${needs}`);
  }
  const scaled = alpha === 1 ? slices : slices.mul(alpha);
  if (scaled.dtype !== x.dtype) throw opError(`alpha ${alpha} cannot scale a ${x.dtype} tensor`, TypeError);
  const positions = lineAlong(checkedIndex(index, base.shape[at], FROM_ZERO), base, at);
  const result = scattered([base, positions, scaled], { mode: "add", dim: at });
  return x.ndim === 0 ? packed([result], []) : result;
});

function scatterInto(mode: "add" | "set", x: Tensor, dim: number, index: Tensor, src: Tensor): Tensor {
  assertIntegers("index", index);
  assertSameDtype("src", src, x);
  if (x.ndim === 0) return packed([scatterInto(mode, atLeastVector(x), dim, index, src)], []);
  const [positions, values] = [atLeastVector(index), atLeastVector(src)];
  const at = resolveDim(dim, x.ndim);
  assertWithin(positions, "the input", x, at);
  assertWithin(positions, "src", values);

  const checked = checkedIndex(positions, x.shape[at], FROM_ZERO);
  const used = sameNumbers(values.shape, positions.shape) ? values : partOf(values, boxRegion(positions.shape));
  const reached = positions.shape.with(at, x.shape[at]);
  if (sameNumbers(reached, x.shape)) return scattered([x, checked, used], { mode, dim: at });
  const region = boxRegion(reached);
  return overlaid([x, scattered([partOf(x, region), checked, used], { mode, dim: at })], region);
}
