import type { Shape } from "@kindling/graph";
import { formatShape, opError } from "../../core/errors.ts";
import { checkedShape } from "../../core/shape.ts";
import type { Tensor } from "../../core/tensor.ts";
import { input, intList, op, tensorType } from "../op.ts";
import { SHAPE_OP } from "./arguments.ts";
import { expanded, packed, reshaped } from "./rearrange.ts";

/** A view that repeats dimensions of size 1, and adds dimensions in front. A size of -1 keeps the input's. */
export const expand = op("expand", {
  args: [input, intList.arg("sizes")],
  returns: tensorType,
  meta: SHAPE_OP,
}).implement(expandTo);

/** `expand`, by its NumPy name. */
export const broadcastTo = op("broadcastTo", {
  args: [input, intList.arg("shape")],
  returns: tensorType,
  meta: SHAPE_OP,
}).implement(expandTo);

/** `expand` to the shape of `other`. */
export const expandAs = op("expandAs", {
  args: [input, tensorType.arg("other")],
  returns: tensorType,
  meta: SHAPE_OP,
}).implement((x, other): Tensor => expandTo(x, other.shape));

/** Tiles the whole tensor `repeats[i]` times along dimension `i`. Extra counts add dimensions in front. */
export const repeat = op("repeat", {
  args: [input, intList.arg("repeats")],
  returns: tensorType,
  meta: SHAPE_OP,
}).implement((x, repeats): Tensor => {
  const added = addedDims(x, checkedShape(repeats));
  const sizes = repeats.map((_, dim) => x.shape[dim - added] ?? 1);
  const tile = sizes.flatMap((size) => [1, size]);
  const tiles = sizes.flatMap((size, dim) => [repeats[dim], size]);
  const shape = sizes.map((size, dim) => repeats[dim] * size);
  return packed([expanded([reshaped([x], tile)], tiles)], shape);
});

function expandTo(x: Tensor, sizes: Shape): Tensor {
  const added = addedDims(x, sizes);
  const shape = checkedShape(sizes.map((size, dim) => (size === -1 && dim >= added ? x.shape[dim - added] : size)));
  const bad = x.shape.findIndex((size, dim) => size !== 1 && size !== shape[dim + added]);
  if (bad < 0) return expanded([x], shape);
  throw opError(
    `shape ${formatShape(x.shape)} cannot expand to ${formatShape(sizes)}: only a size of 1 can change, ` +
      `and dimension ${bad} has ${x.shape[bad]}`,
  );
}

function addedDims({ shape }: Tensor, sizes: Shape): number {
  if (sizes.length >= shape.length) return sizes.length - shape.length;
  throw opError(
    `${formatShape(sizes)} needs a number for each of the ${shape.length} dimensions of ${formatShape(shape)}`,
  );
}
