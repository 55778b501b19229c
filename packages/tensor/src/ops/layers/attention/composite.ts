import { sizeOf } from "@kindling/graph";
import { checkpoint } from "../../../autograd/checkpoint.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { orderOf } from "../../../primitives/copy.ts";
import { cat } from "../../shape/join.ts";
import { softmaxGradient } from "../exponentials.ts";
import { withinSegments } from "./masks.ts";
import { like, product, type Target, transposed } from "./product.ts";
import { attentionWeights, dropoutOf, type SoftmaxSettings, withDropout } from "./weights.ts";

/** All have the scores' rank. */
type Operands = [query: Tensor, key: Tensor, value: Tensor, mask: Tensor | null];

/** The segments are laid out as a mask along the keys would be. */
export type WithSegments = [...Operands, segments: Tensor | null];

/** The result lies in memory as the query does. */
function resultTarget([query, , value]: Operands, { shape }: SoftmaxSettings): Target {
  return { shape: [...shape.slice(0, -2), query.size(-2), value.size(-1)], order: orderOf(query) };
}

function scoresTarget([query, key]: Operands, { shape }: SoftmaxSettings): Target {
  return { shape: [...shape.slice(0, -2), query.size(-2), key.size(-2)] };
}

function scoresOf(operands: Operands, settings: SoftmaxSettings): Tensor {
  return product([operands[0], transposed(operands[1])], scoresTarget(operands, settings));
}

const MOST_SCORES_AT_ONCE = 2 ** 25;
const SCORES_PER_BLOCK = 2 ** 22;
/** Fewer queries would make the matrix products inefficient. */
const SMALLEST_BLOCK = 128;

/** Attention from products and a softmax. Where the scores are many, it keeps those of one block of queries at a time. */
export function attendComposite([query, key, value, mask, segments]: WithSegments, settings: SoftmaxSettings): Tensor {
  const { shape, dropout } = settings;
  const [queries, count] = [query.size(-2), sizeOf(shape)];
  if (count <= MOST_SCORES_AT_ONCE || queries <= SMALLEST_BLOCK) {
    return attendAtOnce([query, key, value, withinSegments(mask, segments)], settings);
  }
  const size = SMALLEST_BLOCK * Math.ceil((SCORES_PER_BLOCK * queries) / count / SMALLEST_BLOCK);
  const masks = mask?.size(-2) === queries ? mask.split(size, -2) : [];
  const blocks = query.split(size, -2).map((rows, i) =>
    checkpoint(() => {
      const first = i * size;
      const own = withinSegments(masks[i] ?? mask, segments, segments?.narrow(-1, first, rows.size(-2)));
      return attendAtOnce([rows, key, value, own], {
        ...settings,
        firstQuery: first,
        dropout: dropout && dropoutOf(dropout[0].value),
      });
    }),
  );
  return cat(blocks, -2);
}

function attendAtOnce(operands: Operands, settings: SoftmaxSettings): Tensor {
  const [, , value, mask] = operands;
  const weights = attentionWeights([scoresOf(operands, settings), mask], settings);
  return product([withDropout(weights, settings), value], resultTarget(operands, settings));
}

/** The gradients of the query, the key and the value, in differentiable ops. */
export function operandGradients(
  grad: Tensor,
  operands: Operands,
  settings: SoftmaxSettings,
  needs: readonly boolean[],
): (Tensor | false)[] {
  const [query, key, value, mask] = operands;
  const weights = attentionWeights([scoresOf(operands, settings), mask], settings);
  const ofWeights = product([grad, transposed(value)], scoresTarget(operands, settings));
  const ofLogits = softmaxGradient(withDropout(ofWeights, settings), weights, -1);
  const ofScores = ofLogits.mul(settings.scale);
  return [
    needs[0] && product([ofScores, key], like(query)),
    needs[1] && product([transposed(ofScores), query], like(key)),
    needs[2] && product([transposed(withDropout(weights, settings)), grad], like(value)),
  ];
}
