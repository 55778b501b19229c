import type { Shape } from "@kindling/graph";
import { formatShape, opError } from "../../core/errors.ts";
import { broadcastsTo } from "../../core/shape.ts";
import type { Tensor } from "../../core/tensor.ts";

export const MATMUL_OP = { category: "matmul" };

export function assertMultipliable(a: Tensor, b: Tensor): void {
  if (a.dtype === b.dtype && a.dtype !== "bool") return;
  throw opError(
    `the tensors are ${a.dtype} and ${b.dtype}, but must have one numeric dtype. Convert with to("float32").`,
    TypeError,
  );
}

export function assertRanks(rank: number, a: Tensor, b: Tensor): void {
  if (a.ndim === rank && b.ndim === rank) return;
  const shapes = `${formatShape(a.shape)} and ${formatShape(b.shape)}`;
  throw opError(`both tensors must be ${rank}-dimensional, but they have shapes ${shapes}. See matmul().`);
}

/** Throws unless `addend` can be added to a product of `like`'s dtype without changing its shape. */
export function assertAddend(name: string, addend: Tensor, like: Tensor, shape: Shape): void {
  assertMultipliable(like, addend);
  if (broadcastsTo(addend.shape, shape)) return;
  throw opError(`${name} has shape ${formatShape(addend.shape)}, which does not broadcast to ${formatShape(shape)}`);
}
