import { t } from "@kindling/dispatch";
import { formatShape, opError } from "../../core/errors.ts";
import { resolveDim } from "../../core/shape.ts";
import type { Tensor } from "../../core/tensor.ts";
import { rowMajorOrder } from "../../primitives/copy.ts";
import { input, intList, intOrList, op, tensorType } from "../op.ts";
import { distinctDims, listOf, SHAPE_OP } from "./arguments.ts";
import { flipped, permuted } from "./rearrange.ts";

/** A view whose dimension `i` is the input's dimension `dims[i]`. */
export const permute = op("permute", {
  args: [input, intList.arg("dims")],
  returns: tensorType,
  meta: SHAPE_OP,
}).implement((x, dims): Tensor => {
  if (dims.length !== x.ndim) {
    throw opError(`dims ${formatShape(dims)} must name each of the ${x.ndim} dimensions of ${formatShape(x.shape)}`);
  }
  return permuted([x], distinctDims(dims, x.ndim));
});

/** A view with two dimensions swapped. */
export const transpose = op("transpose", {
  args: [input, t.int.arg("dim0"), t.int.arg("dim1")],
  returns: tensorType,
  meta: SHAPE_OP,
}).implement((x, dim0, dim1): Tensor => {
  const [a, b] = [resolveDim(dim0, x.ndim), resolveDim(dim1, x.ndim)];
  const dims = x.shape.map((_, dim) => (dim === a ? b : dim === b ? a : dim));
  return permuted([x], dims);
});

/** The transpose of a matrix, as a view. A vector or a scalar stays as it is. */
const transposeMatrix = op("t", { args: [input], returns: tensorType, meta: SHAPE_OP }).implement((x): Tensor => {
  if (x.ndim > 2) throw opError(`shape ${formatShape(x.shape)} is not a matrix. Use transpose(-2, -1) or permute().`);
  return permuted([x], rowMajorOrder(x.shape).reverse());
});

export { transposeMatrix as t };

/** A view with the `source` dimensions moved to `destination`. The others keep their order. */
export const movedim = op("movedim", {
  args: [input, intOrList.arg("source"), intOrList.arg("destination")],
  returns: tensorType,
  meta: SHAPE_OP,
}).implement((x, source, destination): Tensor => {
  const [from, to] = [distinctDims(listOf(source), x.ndim), distinctDims(listOf(destination), x.ndim)];
  if (from.length !== to.length) throw opError(`source has ${from.length} dims, but destination has ${to.length}`);
  const others = rowMajorOrder(x.shape).filter((dim) => !from.includes(dim));
  let next = 0;
  const dims = x.shape.map((_, dim) => (to.includes(dim) ? from[to.indexOf(dim)] : others[next++]));
  return permuted([x], dims);
});

/** A view that runs backwards along `dims`. */
export const flip = op("flip", {
  args: [input, intOrList.arg("dims")],
  returns: tensorType,
  meta: SHAPE_OP,
}).implement((x, dims): Tensor => flipped([x], distinctDims(listOf(dims), x.ndim)));
