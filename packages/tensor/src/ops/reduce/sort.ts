import { t } from "@kindling/dispatch";
import { opError } from "../../core/errors.ts";
import { resolveDim } from "../../core/shape.ts";
import type { Tensor } from "../../core/tensor.ts";
import { filled } from "../../primitives/copy.ts";
import { sortIndices } from "../../primitives/lines.ts";
import { input, op, tensorType } from "../op.ts";
import { selectFirst } from "./select.ts";
import { reduction, widened } from "./span.ts";

/** `topk` searches once for each element up to this many, and sorts beyond. */
const MOST_SELECTED = 16;

const lastDim = t.int.default(-1);
const valuesAndIndices = t.tuple(tensorType, tensorType);
const sorting = {
  ...reduction,
  options: { dim: lastDim, descending: t.boolean.default(false), stable: t.boolean.default(false) },
};

/** The indices that sort along `dim`. It is always stable, and NaN is the largest. */
export const argsort = op("argsort", sorting).implement((x, { dim, descending }) => {
  const resolved = resolveDim(dim, x.ndim);
  if (x.numel() === 0 || x.size(resolved) === 1) return filled(x.shape, 0, "int32", x.device);
  return sortIndices(widened(x), resolved, descending);
});

/** `[values, indices]`, sorted along `dim`. It is always stable, and NaN is the largest. */
export const sort = op("sort", { ...sorting, returns: valuesAndIndices }).implement((x, options) =>
  picked(x, options.dim, x.argsort(options)),
);

/** `[values, indices]` of the `k` largest, or smallest, elements along `dim`, in order. */
export const topk = op("topk", {
  args: [input, t.int.arg("k")],
  options: { dim: lastDim, largest: t.boolean.default(true) },
  positional: ["dim"],
  returns: valuesAndIndices,
  meta: reduction.meta,
}).implement((x, k, { dim, largest }) => {
  const size = x.size(dim);
  if (k < 0 || k > size) throw opError(`k must be from 0 to ${size}, the size of dim ${dim}, not ${k}`, RangeError);
  if (x.ndim === 0) return x.sort();
  if (k > 0 && k <= Math.min(MOST_SELECTED, Math.ceil(size / 4)) && x.numel() > 0) {
    return picked(x, dim, selectFirst(widened(x), k, resolveDim(dim, x.ndim), largest));
  }
  return picked(x, dim, x.argsort({ dim, descending: largest }).narrow(dim, 0, k).clone());
});

function picked(x: Tensor, dim: number, indices: Tensor): [Tensor, Tensor] {
  return [x.ndim === 0 ? x.clone() : x.gather(dim, indices), indices];
}
