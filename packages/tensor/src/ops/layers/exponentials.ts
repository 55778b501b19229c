import type { Expr } from "@kindling/graph";
import type { Tensor } from "../../core/tensor.ts";
import { Formula, map } from "../../primitives/map.ts";
import { reduce } from "../../primitives/reduce.ts";

/** The parts of a softmax. They stay apart, as a large `max` would round away the logarithm of `total`. */
export interface Exponentials {
  readonly max: Tensor;
  /** `exp(x - max)`. */
  readonly terms: Tensor;
  readonly total: Tensor;
}

const shiftedExp = new Formula((x: Expr, max: Expr): Expr => x.sub(max).exp());

export function exponentials(x: Tensor, dim: number, max = reduce("max", x, [dim])): Exponentials {
  const terms = map(shiftedExp, [x, max]);
  return { max, terms, total: reduce("sum", terms, [dim]) };
}

/** The gradient of a softmax's input, in differentiable ops. */
export function softmaxGradient(grad: Tensor, probabilities: Tensor, dim: number): Tensor {
  return probabilities.mul(grad.sub(probabilities.mul(grad).sum({ dim, keepdim: true })));
}
