import { type Expr, type Shape, sameNumbers } from "@kindling/graph";
import { sumTo } from "../../../autograd/sum-to.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { Formula, map } from "../../../primitives/map.ts";
import { reduce } from "../../../primitives/reduce.ts";
import { countOver } from "./statistics.ts";

export interface Normalization {
  /** What the moments were taken over, or null if they are constants. */
  readonly dims: readonly number[] | null;
  /** Where the means over `dims` are averaged further, as over a group's channels: gives each its average. */
  readonly pool?: (means: Tensor) => Tensor;
  readonly eps: number;
  readonly parameterShape: Shape;
}

interface Saved {
  readonly x: Tensor;
  readonly weight: Tensor | null;
  readonly mean: Tensor | null;
  /** `1 / sqrt(variance + eps)`. */
  readonly inverse: Tensor;
}

/** Of the input, the weight and the bias. */
type Gradients = (Tensor | false)[];

const product = new Formula((...factors: Expr[]): Expr => factors.reduce((a, b) => a.mul(b)));
const timesStandardized = new Formula(
  (grad: Expr, x: Expr, mean: Expr, inverse: Expr): Expr => grad.mul(x.sub(mean).mul(inverse)),
);
const weightedTimesStandardized = new Formula(
  (grad: Expr, x: Expr, mean: Expr, inverse: Expr, weight: Expr): Expr =>
    grad.mul(weight).mul(x.sub(mean).mul(inverse)),
);
/** The last factor is left to another map, since one formula may read only six tensors on some GPUs. */
const unscaledGradient = new Formula(
  (grad: Expr, x: Expr, mean: Expr, weight: Expr, offset: Expr, slope: Expr): Expr =>
    grad.mul(weight).sub(x.sub(mean).fma(slope, offset)),
);

// With z the standardized input and h = grad * weight, the input's gradient is
// (h - mean(h) - z * mean(h * z)) * inverse.

/** Two reductions over the same dimensions, which make one pass, then one map. */
export function fusedGradients(
  grad: Tensor,
  { x, weight, mean, inverse }: Saved,
  { dims, pool, parameterShape }: Normalization,
  needs: readonly boolean[],
): Gradients {
  const correlation = (): Tensor => map(timesStandardized, [grad, x, mean ?? 0, inverse]);
  const ofParameters = (): Gradients => [
    needs[1] && sumTo(correlation(), parameterShape),
    needs[2] && sumTo(grad, parameterShape),
  ];
  if (!needs[0]) return [false, ...ofParameters()];
  if (!dims) return [map(product, [grad, weight ?? 1, inverse]), ...ofParameters()];

  const share = 1 / countOver(x.shape, dims);
  const ofInput = (sum: Tensor | null, correlated: Tensor, inner: Tensor | null, outer: Tensor): Tensor => {
    const offset = mean && sum ? map(product, [sum, share]) : 0;
    const slope = map(product, [correlated, share, inverse]);
    return map(product, [map(unscaledGradient, [grad, x, mean ?? 0, inner ?? 1, offset, slope]), outer]);
  };
  if (pool || sameNumbers(parameterShape, inverse.shape)) {
    // The weight is constant within each sum, so the parameters' gradients serve the input's too.
    const [sum, correlated] = [reduce("sum", grad, dims), reduce("sum", correlation(), dims)];
    if (!pool)
      return [ofInput(sum, correlated, null, weight ? map(product, [inverse, weight]) : inverse), correlated, sum];
    const [ofSum, ofCorrelated] = [sum, correlated].map((each) => pool(map(product, [each, weight ?? 1])));
    return [
      ofInput(ofSum, ofCorrelated, weight, inverse),
      sumTo(correlated, parameterShape),
      sumTo(sum, parameterShape),
    ];
  }
  // These terms are not shared with the weight's gradient, which would have them stored.
  const terms = map(weightedTimesStandardized, [grad, x, mean ?? 0, inverse, weight ?? 1]);
  const sum = mean && reduce("sum", weight ? map(product, [grad, weight]) : grad, dims);
  return [ofInput(sum, reduce("sum", terms, dims), weight, inverse), ...ofParameters()];
}

/** The same in differentiable ops, with the moments computed again so that they depend on the input. */
export function differentiableGradients(
  grad: Tensor,
  { x, weight, mean, inverse }: Saved,
  { dims, pool = (means) => means, eps, parameterShape }: Normalization,
  needs: readonly boolean[],
): Gradients {
  const weighted = weight ? grad.mul(weight) : grad;
  const ofBias = needs[2] && sumTo(grad, parameterShape);
  if (!dims) {
    const ofWeight = needs[1] && sumTo(grad.mul(x.sub(mean ?? 0).mul(inverse)), parameterShape);
    return [weighted.mul(inverse), ofWeight, ofBias];
  }
  const average = (values: Tensor): Tensor => pool(values.mean({ dim: dims, keepdim: true }));
  const centred = (values: Tensor): Tensor => (mean ? values.sub(average(values)) : values);
  const deviations = centred(x);
  const scale = average(deviations.square()).add(eps).rsqrt();
  const z = deviations.mul(scale);
  const projected = centred(weighted).sub(z.mul(average(weighted.mul(z))));
  return [projected.mul(scale), needs[1] && sumTo(grad.mul(z), parameterShape), ofBias];
}
