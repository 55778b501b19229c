import { sameNumbers } from "@kindling/graph";
import { runOp } from "../execution/run-op.ts";
import { inLayoutOf } from "../primitives/copy.ts";
import { formatShape, opError } from "./errors.ts";
import { isTensor } from "./identity.ts";
import type { Tensor } from "./tensor.ts";

export function assign(target: Tensor, value: Tensor): void {
  runOp("assign", () => {
    if (target.isView) {
      throw opError(
        "this tensor is a view of another, which would not change. Assign to that one: to change a part of it, " +
          "use base.assign(base.sliceScatter(...)). For a tensor of your own, clone() the view.",
      );
    }
    if (!target.isLeaf) {
      throw opError("this tensor is the result of recorded ops, and assign is not differentiated. Use a new variable.");
    }
    assertAlike(target, value, "value");
    const { view } = inLayoutOf(value, target.view);
    view.storage.succeed(target.view.storage);
    target.cell.rebind(view);
  });
}

/** Throws unless `value` can stand in for `target`. */
export function assertAlike(target: Tensor, value: Tensor, name: string): void {
  if (!isTensor(value)) throw opError(`the ${name} must be a tensor, not ${typeof value}`, TypeError);
  if (!sameNumbers(target.shape, value.shape)) {
    throw opError(`the ${name} has shape ${formatShape(value.shape)}, but the tensor has ${formatShape(target.shape)}`);
  }
  if (target.dtype !== value.dtype) {
    throw opError(`the ${name} is ${value.dtype}, but the tensor is ${target.dtype}. Convert it with to().`, TypeError);
  }
  if (target.view.storage.stream !== value.view.storage.stream) {
    throw opError(`the ${name} is on ${value.device}, but the tensor is on ${target.device}. Move it with to().`);
  }
}
