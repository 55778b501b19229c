import { denseStrides } from "@kindling/graph";
import { leafOf } from "../autograd/leaf.ts";
import { type DType, isFloat } from "../core/dtype.ts";
import { opError } from "../core/errors.ts";
import { onRollback, willChange } from "../core/journal.ts";
import { Tensor } from "../core/tensor.ts";
import { runOp } from "../execution/run-op.ts";
import { asFloat, inLayoutOf, orderOf } from "../primitives/copy.ts";
import { walkState } from "./walk.ts";

/**
 * Gives the float parameters and buffers in `root`, and their gradients, another float dtype under the handles that
 * they have. It goes one by one, so that a large model is never held twice. Quantised ones stay as they are.
 */
export function convertState(root: unknown, dtype: DType): void {
  if (!isFloat(dtype)) throw opError(`to: a module's dtype is one of the floats, not ${dtype}`, TypeError);
  for (const { value } of walkState(root)) {
    if (!(value instanceof Tensor && value.role && isFloat(value.dtype)) || value.quantization) continue;
    if (value.dtype !== dtype) runOp("to", () => convert(value, dtype));
  }
}

function convert(tensor: Tensor, dtype: DType): void {
  const [leaf, previous] = [leafOf(tensor), tensor.dtype];
  for (const cell of [tensor.cell, leaf?.grad]) {
    if (!cell?.view) continue;
    const { view } = inLayoutOf(asFloat(Tensor.of(cell.view, previous), dtype), cell.view);
    willChange(cell);
    view.storage.stream.residents.keep(view.storage);
    cell.rebind(view);
  }
  const setDtype = (to: DType): void => {
    tensor.changeDtype(to);
    if (leaf) leaf.dtype = to;
  };
  setDtype(dtype);
  onRollback(() => setDtype(previous));
}

/** A tensor of one's own with the elements of `value`, in the memory order of `like`. It copies only if it must. */
export function arrangedLike(value: Tensor, like: Tensor): Tensor {
  const layout = { shape: like.shape, strides: denseStrides(like.shape, orderOf(like)) };
  return runOp("clone", () => Tensor.of(inLayoutOf(value, layout).view, value.dtype));
}
