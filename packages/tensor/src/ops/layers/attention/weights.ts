import { type DataNumber, denseStrides, type Expr, type Positions, type Shape } from "@kindling/graph";
import { differentiable } from "../../../autograd/differentiable.ts";
import { sumTo } from "../../../autograd/sum-to.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { coordinate, dataNumber, Formula, type MapOperand, map } from "../../../primitives/map.ts";
import { reduce } from "../../../primitives/reduce.ts";
import { randomBits, unitFloat } from "../../../random/generator.ts";
import { exponentials, softmaxGradient } from "../exponentials.ts";

/** How scores become weights. It describes either all the queries or a block of them. */
export interface SoftmaxSettings {
  /** Of all the scores: `[...batch, queries, keys]`. */
  readonly shape: Shape;
  readonly firstQuery: number;
  readonly scale: number;
  /** If set, a query sees only the keys that are from `lowest` to `highest` places after it. */
  readonly band: { readonly lowest: number; readonly highest: number } | null;
  readonly dropout: { readonly rate: number; readonly key: readonly DataNumber[] } | null;
}

/** With the logits, these give the weights again. */
export interface RowStatistics {
  readonly max: Tensor;
  readonly inverseTotal: Tensor;
}

const LOWEST_FLOAT = -3.4028234663852886e38;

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
const scaled = new Formula((term: Expr, factor: Expr): Expr => term.mul(factor));
const weightFrom = new Formula((x: Expr, max: Expr, factor: Expr): Expr => x.sub(max).exp().mul(factor));

/** Each row has a key of its own, as there may be more scores than 32 bits can count. */
const dropped = new Formula((x: Expr, row: Expr, column: Expr, rate: Expr, gain: Expr, ...key: Expr[]): Expr => {
  const bits = randomBits(column, randomBits(row, key[0], key[1]), key[1]);
  return x.mul(unitFloat(bits).ge(rate).select(gain, 0));
});

function logitsOf(scores: Tensor, mask: Tensor | null, { firstQuery, scale, band }: SoftmaxSettings): Tensor {
  const operands: MapOperand[] = mask ? [scores, scale, mask] : [scores, scale];
  if (!band) return map(logit, operands);
  const { shape, ndim } = scores;
  const places = [coordinate(shape, ndim - 2, 1, firstQuery), coordinate(shape, ndim - 1)];
  return map(bandedLogit, [
    ...places,
    dataNumber(band.lowest, "int32"),
    dataNumber(band.highest, "int32"),
    ...operands,
  ]);
}

/** Scales, masks and takes the softmax in one kernel, with no gradient. */
export function maskedSoftmax(
  scores: Tensor,
  mask: Tensor | null,
  settings: SoftmaxSettings,
): RowStatistics & { weights: Tensor } {
  const logits = logitsOf(scores, mask, settings);
  const dim = scores.ndim - 1;
  const { max, terms, total } = exponentials(logits, dim, map(finite, [reduce("max", logits, [dim])]));
  const inverseTotal = map(inverseOrZero, [total]);
  return { weights: map(scaled, [terms, inverseTotal]), max, inverseTotal };
}

/** The weights from known statistics: a map, which joins the product that makes the scores. */
export function recomputeWeights(
  scores: Tensor,
  mask: Tensor | null,
  settings: SoftmaxSettings,
  rows: RowStatistics,
): Tensor {
  return map(weightFrom, [logitsOf(scores, mask, settings), rows.max, rows.inverseTotal]);
}

export const attentionWeights = differentiable<[scores: Tensor, mask: Tensor | null], SoftmaxSettings>({
  name: "attention",
  forward: ([scores, mask], settings, { save }) => {
    const { weights } = maskedSoftmax(scores, mask, settings);
    save(weights);
    return weights;
  },
  backward: (grad, { saved: [weights], attributes: { scale }, needs, shapes }) => {
    const ofLogits = softmaxGradient(grad, weights, -1);
    return [needs[0] && ofLogits.mul(scale), needs[1] && sumTo(ofLogits, shapes[1])];
  },
});

/** Whether a weight is dropped follows from its position, so blocks and the backward pass agree on it. */
export function withDropout(weights: Tensor, settings: SoftmaxSettings): Tensor {
  return settings.dropout ? dropWeights([weights], { ...settings, dropout: settings.dropout }) : weights;
}

const dropWeights = differentiable<[Tensor], SoftmaxSettings & { dropout: object }>({
  name: "attention",
  forward: ([weights], { shape, firstQuery, dropout: { rate, key } }) => {
    const strides = denseStrides(shape.with(-1, 1));
    const row: Positions = { shape: weights.shape.with(-1, 1), strides, offset: firstQuery };
    const column = coordinate(weights.shape, weights.ndim - 1);
    return map(dropped, [weights, row, column, rate, rate === 1 ? 0 : 1 / (1 - rate), ...key]);
  },
  backward: (grad, { attributes }) => [withDropout(grad, attributes)],
});
