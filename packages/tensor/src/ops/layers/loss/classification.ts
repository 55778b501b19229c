import { t } from "@kindling/dispatch";
import { sameNumbers } from "@kindling/graph";
import { formatShape, opError } from "../../../core/errors.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { input, op, tensorType } from "../../op.ts";
import { assertFloat } from "../../promotion.ts";
import { assertBetween, assertParameters } from "../arguments.ts";
import {
  checkedLabels,
  classDim,
  DEFAULT_IGNORE_INDEX,
  IGNORED,
  negativeLogLikelihood,
  reducedByLabel,
  scoreOfLabel,
} from "./labels.ts";
import { asLoss, reduced, reduction, target } from "./reduction.ts";

const args = [input, target, tensorType.optional("weight")] as const;
const options = { ignoreIndex: t.int.default(DEFAULT_IGNORE_INDEX), reduction };

/**
 * The cross-entropy of logits of shape `[batch, classes, ...]` or `[classes]`. The target holds integer labels, or
 * probabilities in the shape of the logits. `weight` has one number for each class.
 */
export const crossEntropy = /* @__PURE__ */ op("crossEntropy", {
  ...asLoss,
  args,
  options: { ...options, labelSmoothing: t.number.default(0) },
}).implement((logits, truth, weight, { ignoreIndex, reduction: how, labelSmoothing }) => {
  const weights = classWeights(logits, weight);
  assertBetween("labelSmoothing", labelSmoothing, 0, 1);
  if (truth.dtype === "float32") {
    assertProbabilities(logits, truth, ignoreIndex);
    return reduced(againstProbabilities(logits, truth, weights, labelSmoothing), how);
  }
  const labels = checkedLabels(logits, truth, ignoreIndex);
  const shares = weights && scoreOfLabel([weights, labels]);
  if (labelSmoothing === 0)
    return reducedByLabel(weighted(negativeLogLikelihood([logits, labels]), shares), labels, shares, how);

  const dim = classDim(logits.shape);
  const logProbabilities = logits.logSoftmax({ dim });
  const ofLabel = weighted(scoreOfLabel([logProbabilities, labels]), shares);
  const ofAll = weighted(logProbabilities, weights).mean({ dim, keepdim: true }).maskedFill(labels.eq(IGNORED), 0);
  return reducedByLabel(ofLabel.mul(labelSmoothing - 1).sub(ofAll, { alpha: labelSmoothing }), labels, shares, how);
});

/** The negative log-likelihood of integer labels, from log-probabilities of shape `[batch, classes, ...]`. */
export const nllLoss = /* @__PURE__ */ op("nllLoss", { ...asLoss, args, options }).implement(
  (logProbabilities, truth, weight, { ignoreIndex, reduction: how }) => {
    const weights = classWeights(logProbabilities, weight);
    const labels = checkedLabels(logProbabilities, truth, ignoreIndex);
    const shares = weights && scoreOfLabel([weights, labels]);
    return reducedByLabel(weighted(scoreOfLabel([logProbabilities.neg(), labels]), shares), labels, shares, how);
  },
);

/** Checks the scores, and repeats the weight over their shape. */
function classWeights(scores: Tensor, weight: Tensor | null): Tensor | null {
  assertFloat({ input: scores });
  const { shape } = scores;
  if (shape.length === 0) throw opError("the input must have shape [batch, classes, ...] or [classes], not []");
  const dim = classDim(shape);
  assertParameters({ weight }, [shape[dim]], () => `for ${shape[dim]} classes`);
  return weight?.reshape(shape.map((size, d) => (d === dim ? size : 1))).expand(shape) ?? null;
}

function weighted(values: Tensor, weights: Tensor | null): Tensor {
  return weights ? values.mul(weights) : values;
}

function assertProbabilities(logits: Tensor, truth: Tensor, ignoreIndex: number): void {
  if (!sameNumbers(truth.shape, logits.shape)) {
    throw opError(
      `a float32 target holds probabilities, so it must have the input's shape ${formatShape(logits.shape)}, ` +
        `not ${formatShape(truth.shape)}. If these are class labels, convert them with to("int32").`,
      TypeError,
    );
  }
  if (ignoreIndex >= 0) throw opError(`ignoreIndex ${ignoreIndex} needs integer labels, not probabilities`);
}

function againstProbabilities(logits: Tensor, truth: Tensor, weights: Tensor | null, smoothing: number): Tensor {
  const dim = classDim(logits.shape);
  const smoothed = smoothing === 0 ? truth : truth.mul(1 - smoothing).add(smoothing / logits.shape[dim]);
  return logits.logSoftmax({ dim }).mul(weighted(smoothed, weights)).sum({ dim }).neg();
}
