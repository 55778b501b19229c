import { parameter, type Shape, scope, type Tensor, zeros } from "@kindling/tensor";
import { uniform } from "../init/basic.ts";
import { fansOf } from "../init/scaled.ts";

/** A parameter of zeros, for `resetParameters` to fill. */
export function newParameter(shape: Shape): Tensor {
  return scope(() => parameter(zeros(shape)));
}

/** PyTorch's usual start: uniform within `1 / sqrt(fan)` of zero. */
export function resetUniform(tensors: readonly (Tensor | null)[], fan: number): void {
  const bound = fan > 0 ? 1 / Math.sqrt(fan) : 0;
  for (const tensor of tensors) if (tensor) uniform(tensor, { a: -bound, b: bound });
}

export function resetByFanIn(weight: Tensor, bias: Tensor | null): void {
  resetUniform([weight, bias], fansOf(weight).fanIn);
}
