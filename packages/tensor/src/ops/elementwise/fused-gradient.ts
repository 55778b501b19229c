import type { Expr } from "@kindling/graph";
import type { Tensor } from "../../core/tensor.ts";
import { type Pointwise, pointwise, zeroGradient } from "./pointwise.ts";

/**
 * A gradient that is recorded as one node, for ops that run in every layer. `scale` is linear in `grad`, and
 * `curvature` is the derivative of its factor by `saved`; leave it out if that is 0.
 */
/* @__NO_SIDE_EFFECTS__ */
export function fusedGradient(
  scale: (grad: Expr, saved: Expr, ...parameters: Expr[]) => Expr,
  curvature?: (saved: Tensor) => Tensor,
): Pointwise {
  const gradient: Pointwise = pointwise({
    value: scale,
    gradients: [
      (outer, _, ...saved) => gradient(outer, ...saved),
      curvature ? (outer, grad, saved) => outer.mul(grad).mul(curvature(saved)) : zeroGradient,
    ],
  });
  return gradient;
}
