import { t } from "@kindling/dispatch";
import { opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { input, intOrList, op, tensorType } from "../op.ts";
import { existingDim, listOf, SHAPE_OP } from "./arguments.ts";
import { cat } from "./join.ts";
import { packed } from "./rearrange.ts";

/** Moves elements `shifts` places along `dims`, wrapping around. Without `dims`, along the flattened tensor. */
export const roll = op("roll", {
  args: [input, intOrList.arg("shifts")],
  options: { dims: t.nullable(intOrList).default(null) },
  positional: ["dims"],
  returns: tensorType,
  meta: SHAPE_OP,
}).implement((x, shifts, { dims }): Tensor => {
  const [amounts, along] = [listOf(shifts), listOf(dims ?? [])];
  if (amounts.length !== Math.max(along.length, 1)) {
    throw opError(`there are ${amounts.length} shifts for ${along.length} dims. Give one shift for each dim.`);
  }
  if (along.length === 0) return packed([rollAlong(x.flatten(), 0, amounts[0])], x.shape);
  return along.reduce((rolled, dim, i) => rollAlong(rolled, existingDim(x, dim), amounts[i]), x);
});

function rollAlong(x: Tensor, dim: number, shift: number): Tensor {
  const size = x.shape[dim];
  const wrapped = size === 0 ? 0 : ((shift % size) + size) % size;
  return cat(x.split([size - wrapped, wrapped], { dim }).reverse(), { dim });
}
