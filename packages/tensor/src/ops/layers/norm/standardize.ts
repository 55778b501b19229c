import { type Expr, type Shape, sameNumbers } from "@kindling/graph";
import { differentiable } from "../../../autograd/differentiable.ts";
import { isGradEnabled } from "../../../autograd/modes.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { Formula, map, times } from "../../../primitives/map.ts";
import { assertBetween } from "../arguments.ts";
import { differentiableGradients, fusedGradients, type Normalization } from "./gradients.ts";
import type { Moments } from "./statistics.ts";

type Inputs = [x: Tensor, weight: Tensor | null, bias: Tensor | null, mean: Tensor | null, inverse: Tensor];

const inverseDeviation = new Formula((variance: Expr, eps: Expr): Expr => variance.add(eps).sqrt().reciprocal());
const affine = new Formula((x: Expr, mean: Expr, scale: Expr, bias: Expr): Expr => x.sub(mean).fma(scale, bias));
const affineAcross = new Formula(
  (x: Expr, mean: Expr, inverse: Expr, weight: Expr, bias: Expr): Expr => x.sub(mean).mul(inverse).fma(weight, bias),
);

const standardized = differentiable<Inputs, Normalization>({
  name: "norm",
  forward: ([x, weight, bias, mean, inverse], { dims }, { save, needs }) => {
    save(dims || needs[1] ? x : null, weight, mean, inverse);
    if (weight && !sameNumbers(weight.shape, inverse.shape)) {
      return map(affineAcross, [x, mean ?? 0, inverse, weight, bias ?? 0]);
    }
    return map(affine, [x, mean ?? 0, weight ? map(times, [inverse, weight]) : inverse, bias ?? 0]);
  },
  backward: (grad, { saved: [x, weight, mean, inverse], attributes, needs }) =>
    (isGradEnabled() ? differentiableGradients : fusedGradients)(grad, { x, weight, mean, inverse }, attributes, needs),
});

export interface Affine {
  readonly weight: Tensor | null;
  readonly bias: Tensor | null;
  /** How the weight and the bias line up with the input. */
  readonly shape: Shape;
}

/**
 * `(x - mean) / sqrt(variance + eps) * weight + bias`. The moments are those of `x` over `dims` and then `pool`, and the gradient
 * allows for that, or constants if `dims` is null.
 */
export function standardize(
  x: Tensor,
  { mean, variance }: Moments,
  dims: readonly number[] | null,
  { weight, bias, shape }: Affine,
  eps: number,
  pool?: Normalization["pool"],
): Tensor {
  assertBetween("eps", eps, 0);
  const aligned = (parameter: Tensor | null): Tensor | null =>
    !parameter || sameNumbers(parameter.shape, shape) ? parameter : parameter.reshape(shape);
  const inverse = map(inverseDeviation, [variance, eps]);
  return standardized([x, aligned(weight), aligned(bias), mean, inverse], { dims, pool, eps, parameterShape: shape });
}
