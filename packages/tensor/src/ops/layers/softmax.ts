import { t } from "@kindling/dispatch";
import type { Expr } from "@kindling/graph";
import { differentiable } from "../../autograd/differentiable.ts";
import { resolveDim } from "../../core/shape.ts";
import type { Tensor } from "../../core/tensor.ts";
import { Formula, map } from "../../primitives/map.ts";
import { input, op, tensorType } from "../op.ts";
import { assertFloat } from "../promotion.ts";
import { exponentials, softmaxGradient } from "./exponentials.ts";

const share = new Formula((term: Expr, total: Expr): Expr => term.mul(total.reciprocal()));
const logShare = new Formula((x: Expr, max: Expr, total: Expr): Expr => x.sub(max).sub(total.log()));

const probabilities = differentiable<[Tensor], number>({
  name: "softmax",
  forward: ([x], dim, { save }) => {
    const { terms, total } = exponentials(x, dim);
    const result = map(share, [terms, total]);
    save(result);
    return result;
  },
  backward: (grad, { saved: [result], attributes: dim }) => [softmaxGradient(grad, result, dim)],
});

const logProbabilities = differentiable<[Tensor], number>({
  name: "logSoftmax",
  forward: ([x], dim, { save }) => {
    const { max, total } = exponentials(x, dim);
    const result = map(logShare, [x, max, total]);
    save(result);
    return result;
  },
  backward: (grad, { saved: [result], attributes: dim }) => [
    grad.sub(result.exp().mul(grad.sum({ dim, keepdim: true }))),
  ],
});

const declaration = {
  args: [input],
  options: { dim: t.int },
  positional: ["dim"],
  returns: tensorType,
  meta: { category: "activation" },
} as const;

/** Turns the values along `dim` into probabilities, in proportion to their exponentials. */
export const softmax = op("softmax", declaration).implement((x, { dim }) => {
  assertFloat({ input: x });
  return probabilities([x], resolveDim(dim, x.ndim));
});

/** The logarithm of `softmax`, accurate where that would round to 0. */
export const logSoftmax = op("logSoftmax", declaration).implement((x, { dim }) => {
  assertFloat({ input: x });
  return logProbabilities([x], resolveDim(dim, x.ndim));
});
