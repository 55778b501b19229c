import { type DataNumber, type Expr, LOWEST_FLOAT, ScalarFunction, type Shape } from "@kindling/graph";
import { differentiable } from "../../../autograd/differentiable.ts";
import { sumTo } from "../../../autograd/sum-to.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { coordinate, dataNumber, Formula, linearIndex, type MapOperand, map, times } from "../../../primitives/map.ts";
import { reduce } from "../../../primitives/reduce.ts";
import { nextKey, randomBits, unitFloat } from "../../../random/generator.ts";
import { exponentials, softmaxGradient } from "../exponentials.ts";

/** How scores become weights. */
export interface SoftmaxSettings {
  /** Of the scores: `[...batch, queries, keys]`. */
  readonly shape: Shape;
  readonly scale: number;
  /** If set, a query sees only the keys that are from the first of these to the second places after it. */
  readonly band: readonly DataNumber[] | null;
  /** For a block of the queries, the place of its first. */
  readonly firstQuery?: number;
  readonly dropout: readonly DataNumber[] | null;
}

function masked(score: Expr, scale: Expr, mask: Expr | undefined): Expr {
  if (!mask) return score.mul(scale);
  return mask.type === "bool" ? mask.select(score.mul(scale), -Infinity) : score.fma(scale, mask);
}

const logit = new Formula(masked);
const bandedLogit = new Formula(
  (query: Expr, key: Expr, lowest: Expr, highest: Expr, score: Expr, scale: Expr, mask?: Expr): Expr =>
    key
      .ge(query.add(lowest))
      .and(key.le(query.add(highest)))
      .select(masked(score, scale, mask), -Infinity),
);

// A row that is masked throughout gets weights of 0.
const finite = new Formula((max: Expr): Expr => max.max(LOWEST_FLOAT));
const inverseOrZero = new Formula((total: Expr): Expr => total.eq(0).select(0, total.reciprocal()));

/** Each row has a key of its own, as there may be more scores than 32 bits can count. */
function keptOrDropped(row: Expr, column: Expr, ...[rate, gain, key0, key1]: Expr[]): Expr {
  return unitFloat(randomBits(column, randomBits(row, key0, key1), key1))
    .ge(rate)
    .select(gain, 0);
}

const dropped = new Formula(
  (x: Expr, row: Expr, column: Expr, ...numbers: Expr[]): Expr => x.mul(keptOrDropped(row, column, ...numbers)),
);
let factor: ScalarFunction | undefined;

/** What a weight is multiplied by, from its row, its column and the numbers of `dropoutOf`. */
export function dropoutFactor(): ScalarFunction {
  factor ??= new ScalarFunction(["i32", "i32", "f32", "f32", "i32", "i32"], keptOrDropped);
  return factor;
}

export function dropoutOf(rate: number): SoftmaxSettings["dropout"] {
  if (rate === 0) return null;
  return [dataNumber(rate, "float32"), dataNumber(rate === 1 ? 0 : 1 / (1 - rate), "float32"), ...nextKey()];
}

function logitsOf(scores: Tensor, mask: Tensor | null, { scale, band, firstQuery }: SoftmaxSettings): Tensor {
  const operands: MapOperand[] = mask ? [scores, scale, mask] : [scores, scale];
  if (!band) return map(logit, operands);
  const { shape, ndim } = scores;
  const places = [coordinate(shape, ndim - 2, 1, firstQuery), coordinate(shape, ndim - 1)];
  return map(bandedLogit, [...places, ...band, ...operands]);
}

/** Scales, masks and takes the softmax in one kernel. */
export const attentionWeights = differentiable<[scores: Tensor, mask: Tensor | null], SoftmaxSettings>({
  name: "attention",
  forward: ([scores, mask], settings, { save }) => {
    const logits = logitsOf(scores, mask, settings);
    const dim = scores.ndim - 1;
    const { terms, total } = exponentials(logits, dim, map(finite, [reduce("max", logits, [dim])]));
    const weights = map(times, [terms, map(inverseOrZero, [total])]);
    save(weights);
    return weights;
  },
  backward: (grad, { saved: [weights], attributes: { scale }, needs, shapes }) => {
    const ofLogits = softmaxGradient(grad, weights, -1);
    return [needs[0] && ofLogits.mul(scale), needs[1] && sumTo(ofLogits, shapes[1])];
  },
});

/** Whether a weight is dropped follows from its position, so a fused kernel and the backward pass agree on it. */
export function withDropout(weights: Tensor, { dropout }: SoftmaxSettings): Tensor {
  return dropout ? dropWeights([weights], dropout) : weights;
}

const dropWeights: (weights: [Tensor], numbers: readonly DataNumber[]) => Tensor = differentiable({
  name: "attention",
  forward: ([weights]: [Tensor], numbers: readonly DataNumber[]) => {
    const { shape, ndim } = weights;
    return map(dropped, [weights, linearIndex(shape.with(-1, 1)), coordinate(shape, ndim - 1), ...numbers]);
  },
  backward: (grad, { attributes }) => [dropWeights([grad], attributes)],
});
