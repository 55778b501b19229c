import type { View } from "@kindling/graph";
import { context } from "../core/context.ts";
import { opError } from "../core/errors.ts";
import { assertAlike } from "../core/identity.ts";
import { willChange } from "../core/journal.ts";
import type { Tensor } from "../core/tensor.ts";
import { runOp } from "../execution/run-op.ts";
import { inLayoutOf } from "../primitives/copy.ts";
import { quantized } from "../primitives/quantize.ts";

export function assign(target: Tensor, value: Tensor): void {
  if (context.shapesOnly && target.role) return;
  let stored: View | undefined;
  const store = (): void => {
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
    const { view } = target.quantization
      ? quantized(value, target.view.storage.format)
      : inLayoutOf(value, target.view);
    view.storage.retain();
    stored = view;
  };
  // Apart, since a GPU undoes an op that both computes and changes state with any failure that is queued before it.
  try {
    runOp("assign", store, [target, value]);
    runOp("assign", () => setValue(target, stored as View), [target, value]);
  } finally {
    stored?.storage.release();
  }
}

/** The view must have the target's layout and format. */
export function setValue(target: Tensor, view: View): void {
  const { storage } = view;
  const previous = target.view.storage;
  willChange(target.cell);
  if (storage !== previous) target.source = null;
  if (target.isKept) storage.stream.residents.keep(storage);
  storage.succeed(previous);
  target.cell.rebind(view);
}
