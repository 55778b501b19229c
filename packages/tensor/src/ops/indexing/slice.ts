import { t } from "@kindling/dispatch";
import { sameNumbers } from "@kindling/graph";
import { formatShape, opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { input, op, tensorType } from "../op.ts";
import { existingDim } from "../shape/arguments.ts";
import { positionRegion, spanRegion } from "../shape/layouts.ts";
import { overlaid, partOf } from "../shape/parts.ts";
import { assertSameDtype, INDEX_OP } from "./arguments.ts";
import { rangeRegion, resolvePosition } from "./ranges.ts";

const dimArg = t.int.arg("dim");
const openEnd = t.nullable(t.int).default(null);

/** A view of Python's `start:end:step` along `dim`. Null is an open end, and a negative step runs backwards. */
export const slice = op("slice", {
  args: [input, dimArg, t.int.optional("start"), t.int.optional("end"), t.int.optional("step")],
  returns: tensorType,
  meta: INDEX_OP,
}).implement((x, dim, start, end, step): Tensor => {
  const at = existingDim(x, dim);
  return partOf(x, rangeRegion(at, x.shape[at], [start, end, step]));
});

/** A view of one position along `dim`, without that dimension. */
export const select = op("select", {
  args: [input, dimArg, t.int.arg("index")],
  returns: tensorType,
  meta: INDEX_OP,
}).implement((x, dim, index): Tensor => {
  const at = existingDim(x, dim);
  return partOf(x, positionRegion(at, resolvePosition(index, x.shape, at)));
});

/** A view of `length` positions along `dim`, which must all exist. */
export const narrow = op("narrow", {
  args: [input, dimArg, t.int.arg("start"), t.int.arg("length")],
  returns: tensorType,
  meta: INDEX_OP,
}).implement((x, dim, start, length): Tensor => {
  const at = existingDim(x, dim);
  const first = start < 0 ? start + x.shape[at] : start;
  if (first >= 0 && length >= 0 && first + length <= x.shape[at]) return partOf(x, spanRegion(at, first, length));
  throw opError(
    `start ${start} and length ${length} do not fit dimension ${at} of ${formatShape(x.shape)}`,
    RangeError,
  );
});

/** The input with a slice replaced by `src`. `x.assign(x.sliceScatter(...))` writes in place when it can. */
export const sliceScatter = op("sliceScatter", {
  args: [input, tensorType.arg("src")],
  options: { dim: t.int.default(0), start: openEnd, end: openEnd, step: t.int.default(1) },
  positional: ["dim", "start", "end", "step"],
  returns: tensorType,
  meta: INDEX_OP,
}).implement((x, src, { dim, start, end, step }): Tensor => {
  assertSameDtype("src", src, x);
  const at = existingDim(x, dim);
  const region = rangeRegion(at, x.shape[at], [start, end, step]);
  const { shape } = region(x.view);
  if (sameNumbers(src.shape, shape)) return overlaid([x, src], region);
  throw opError(`src has shape ${formatShape(src.shape)}, but the slice has ${formatShape(shape)}`);
});
