import { denseStrides } from "@kindling/graph";
import { ensureLeaf } from "../autograd/leaf.ts";
import { context } from "../core/context.ts";
import { opError } from "../core/errors.ts";
import { isTensor } from "../core/identity.ts";
import { type Role, type Source, Tensor } from "../core/tensor.ts";
import { runOp } from "../execution/run-op.ts";
import { checkOptions } from "../options/check.ts";
import * as is from "../options/is.ts";
import { filled, inLayoutOf, isWhole } from "../primitives/copy.ts";

/** A trainable tensor that starts with the given value, and outlives any scope. A quantised one is frozen. */
export function parameter(value: Tensor, options?: { requiresGrad?: boolean }): Tensor {
  const { requiresGrad } = checkOptions("parameter", options, { requiresGrad: is.optional(is.boolean) });
  const result = state(value, "parameter");
  const leaf = ensureLeaf(result, "requiresGrad");
  leaf.isParameter = true;
  if (requiresGrad ?? !result.quantization) result.requiresGrad = true;
  return result;
}

/** A tensor that is saved with its module but not trained, such as running statistics. It outlives any scope. */
export function buffer(value: Tensor): Tensor {
  return state(value, "buffer");
}

/** The tensors that were put in their modules from outside, so that building the module again would not give them. */
export const replacements: WeakSet<Tensor> = /* @__PURE__ */ new WeakSet();

export function sourceOf(tensor: Tensor): Source | null {
  return tensor.source;
}

/** It holds until the tensor is assigned another value. */
export function setSource(tensor: Tensor, source: Source | null): void {
  tensor.source = source;
}

function state(value: Tensor, role: Role): Tensor {
  return runOp(role, () => {
    if (!isTensor(value)) throw opError(`expected a tensor, not ${typeof value}`, TypeError);
    const { shape, dtype, device } = value;
    const view = context.shapesOnly
      ? { ...filled([], 0, dtype, device).view, shape, strides: shape.map(() => 0) }
      : (value.quantization && isWhole(value) ? value : inLayoutOf(value, { shape, strides: denseStrides(shape) }))
          .view;
    const result = Tensor.of(view, dtype).keep();
    result.assignedRole = role;
    return result;
  });
}
