import type { DType } from "../core/dtype.ts";
import type { Tensor } from "../core/tensor.ts";
import { asFloat } from "../primitives/copy.ts";
import { differentiable } from "./differentiable.ts";

/** From one float dtype to another. The backward pass itself gives each gradient the dtype of its value. */
export const castFloat: (inputs: [Tensor], dtype: DType) => Tensor = differentiable<[Tensor], DType>({
  name: "to",
  forward: ([x], dtype) => asFloat(x, dtype),
  backward: (grad) => [grad],
});
