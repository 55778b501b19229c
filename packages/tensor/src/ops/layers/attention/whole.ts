import { sumTo } from "../../../autograd/sum-to.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { orderOf } from "../../../primitives/copy.ts";
import { softmaxGradient } from "../exponentials.ts";
import { like, product, type Target, transposed } from "./product.ts";
import { attentionWeights, type SoftmaxSettings, withDropout } from "./weights.ts";

/** All have the scores' rank. */
export type Operands = [query: Tensor, key: Tensor, value: Tensor, mask: Tensor | null];

/** The result lies in memory as the query does. */
export function resultTarget([query, , value]: Operands, { shape }: SoftmaxSettings): Target {
  return { shape: [...shape.slice(0, -2), query.size(-2), value.size(-1)], order: orderOf(query) };
}

function scoresTarget([query, key]: Operands, { shape }: SoftmaxSettings): Target {
  return { shape: [...shape.slice(0, -2), query.size(-2), key.size(-2)] };
}

export function scoresOf(operands: Operands, settings: SoftmaxSettings): Tensor {
  return product([operands[0], transposed(operands[1])], scoresTarget(operands, settings));
}

/** Attention through the whole matrix of scores. */
export function attendAtOnce(operands: Operands, settings: SoftmaxSettings): Tensor {
  const [, , value, mask] = operands;
  const weights = attentionWeights([scoresOf(operands, settings), mask], settings);
  return product([withDropout(weights, settings), value], resultTarget(operands, settings));
}

/** The gradient of each operand, given the weights. `throughSoftmax` takes theirs to that of the logits. */
export function operandGradients(
  grad: Tensor,
  operands: Operands,
  settings: SoftmaxSettings,
  needs: readonly boolean[],
  weights = attentionWeights([scoresOf(operands, settings), operands[3]], settings),
  throughSoftmax = (ofWeights: Tensor): Tensor => softmaxGradient(ofWeights, weights, -1),
): (Tensor | false)[] {
  const [query, key, value, mask] = operands;
  const ofWeights = product([grad, transposed(value)], scoresTarget(operands, settings));
  const ofLogits = throughSoftmax(withDropout(ofWeights, settings));
  const ofScores = ofLogits.mul(settings.scale);
  return [
    needs[0] && product([ofScores, key], like(query)),
    needs[1] && product([transposed(ofScores), query], like(key)),
    needs[2] && product([transposed(withDropout(weights, settings)), grad], like(value)),
    needs[3] && mask !== null && sumTo(ofLogits, mask.shape),
  ];
}
