import { t } from "@kindling/dispatch";
import { type Shape, sizeOf } from "@kindling/graph";
import { formatShape, opError } from "../../core/errors.ts";
import { checkedShape, resolveDim } from "../../core/shape.ts";
import type { Tensor } from "../../core/tensor.ts";
import { input, intList, intOrList, op, tensorType } from "../op.ts";
import { distinctDims, existingDim, listOf, SHAPE_OP } from "./arguments.ts";
import { packed, reshaped } from "./rearrange.ts";

/** The same elements in another shape, where one size may be -1. A view; it copies only if the strides demand it. */
export const reshape = op("reshape", {
  args: [input, intList.arg("shape")],
  returns: tensorType,
  meta: SHAPE_OP,
}).implement((x, shape): Tensor => reshaped([x], completeShape(shape, x.shape)));

/** Merges the dimensions from `startDim` to `endDim`, both included. */
export const flatten = op("flatten", {
  args: [input],
  options: { startDim: t.int.default(0), endDim: t.int.default(-1) },
  positional: ["startDim", "endDim"],
  returns: tensorType,
  meta: SHAPE_OP,
}).implement((x, { startDim, endDim }): Tensor => {
  const [first, last] = [resolveDim(startDim, x.ndim), resolveDim(endDim, x.ndim)];
  if (first > last) throw opError(`startDim ${startDim} comes after endDim ${endDim} in shape ${formatShape(x.shape)}`);
  return reshaped([x], x.shape.toSpliced(first, last - first + 1, sizeOf(x.shape.slice(first, last + 1))));
});

/** Splits one dimension into several, where one size may be -1. */
export const unflatten = op("unflatten", {
  args: [input, t.int.arg("dim"), intList.arg("sizes")],
  returns: tensorType,
  meta: SHAPE_OP,
}).implement((x, dim, sizes): Tensor => {
  const at = existingDim(x, dim);
  return reshaped([x], x.shape.toSpliced(at, 1, ...completeShape(sizes, [x.shape[at]])));
});

/** Removes the dimensions of size 1: all of them, or those among `dim`. */
export const squeeze = op("squeeze", {
  args: [input],
  options: { dim: t.nullable(intOrList).default(null) },
  positional: ["dim"],
  returns: tensorType,
  meta: SHAPE_OP,
}).implement((x, { dim }): Tensor => {
  const dims = dim === null ? null : distinctDims(listOf(dim), x.ndim);
  const shape = x.shape.filter((size, at) => size !== 1 || (dims !== null && !dims.includes(at)));
  return reshaped([x], shape);
});

/** Adds a dimension of size 1, which is `dim` of the result. */
export const unsqueeze = op("unsqueeze", {
  args: [input, t.int.arg("dim")],
  returns: tensorType,
  meta: SHAPE_OP,
}).implement((x, dim): Tensor => reshaped([x], x.shape.toSpliced(resolveDim(dim, x.ndim + 1), 0, 1)));

/** The same values, row-major in memory. No op needs this: each takes any layout. */
export const contiguous = op("contiguous", { args: [input], returns: tensorType, meta: SHAPE_OP }).implement(
  (x): Tensor => packed([x], x.shape),
);

/** Fills in a size of -1, and checks that the shape holds as many elements as `current`. */
function completeShape(asked: Shape, current: Shape): Shape {
  const open = asked.indexOf(-1);
  if (open !== asked.lastIndexOf(-1)) throw opError(`only one size of ${formatShape(asked)} can be -1`);
  const known = checkedShape(open < 0 ? asked : asked.with(open, 1));
  const [count, held] = [sizeOf(current), sizeOf(known)];
  if (open < 0 && held === count) return known;
  if (open >= 0 && count % held === 0) return known.with(open, count / held);
  if (open >= 0 && count === 0) throw opError(`the -1 in ${formatShape(asked)} could be any size. Give the size.`);
  throw opError(`shape ${formatShape(asked)} does not fit the ${count} elements of ${formatShape(current)}`);
}
