import { type Expr, sameNumbers } from "@kindling/graph";
import { differentiable } from "../../../autograd/differentiable.ts";
import { formatShape, opError } from "../../../core/errors.ts";
import { broadcastsTo } from "../../../core/shape.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { Formula, map } from "../../../primitives/map.ts";
import { logsigmoid } from "../../elementwise/functions.ts";
import { input, op, tensorType } from "../../op.ts";
import { assertFloat } from "../../promotion.ts";
import { asLoss, reduced, reduction, target } from "./reduction.ts";

// PyTorch's bounds, which keep the loss and its gradient finite at probabilities of 0 and 1.
const LOWEST_LOG = -100;
const SMALLEST_VARIANCE = 1e-12;

const checkProbabilities = new Formula((predicted: Expr, truth: Expr): Expr => {
  const hint = ". For logits, use binaryCrossEntropyWithLogits.";
  return guardProbability(predicted, "input", hint).or(guardProbability(truth, "target", ""));
});

const entropy = new Formula((predicted: Expr, truth: Expr): Expr => {
  const [ifTrue, ifFalse] = [predicted.log().max(LOWEST_LOG), predicted.neg().log1p().max(LOWEST_LOG)];
  return truth.sub(1).mul(ifFalse).sub(truth.mul(ifTrue));
});

const entropyOf = differentiable<[predicted: Tensor, truth: Tensor]>({
  name: "binaryCrossEntropy",
  forward: (inputs, _, { save }) => {
    save(...inputs);
    map(checkProbabilities, inputs);
    return map(entropy, inputs);
  },
  backward: (grad, { saved: [predicted, truth], needs }) => {
    const complement = predicted.neg().add(1);
    const boundedLog = (x: Tensor): Tensor => x.log().clamp({ min: LOWEST_LOG });
    return [
      needs[0] && grad.mul(predicted.sub(truth)).div(predicted.mul(complement).clamp({ min: SMALLEST_VARIANCE })),
      needs[1] && grad.mul(boundedLog(complement).sub(boundedLog(predicted))),
    ];
  },
});

const weightArg = tensorType.optional("weight");

/** The cross-entropy of predicted probabilities against targets from 0 to 1. */
export const binaryCrossEntropy = op("binaryCrossEntropy", {
  ...asLoss,
  args: [input, target, weightArg],
  options: { reduction },
}).implement((predicted, truth, weight, options) => {
  assertOperands(predicted, truth, { weight });
  const losses = entropyOf([predicted, truth]);
  return reduced(weight ? losses.mul(weight) : losses, options.reduction);
});

/** `binaryCrossEntropy` of `sigmoid(input)`, accurate for large logits. `posWeight` scales the positive targets. */
export const binaryCrossEntropyWithLogits = op("binaryCrossEntropyWithLogits", {
  ...asLoss,
  args: [input, target, weightArg, tensorType.optional("posWeight")],
  options: { reduction },
}).implement((logits, truth, weight, posWeight, options) => {
  assertOperands(logits, truth, { weight, posWeight });
  const positive = logsigmoid(logits).mul(posWeight ? truth.mul(posWeight) : truth);
  const losses = logsigmoid(logits.neg()).mul(truth.sub(1)).sub(positive);
  return reduced(weight ? losses.mul(weight) : losses, options.reduction);
});

/** A NaN passes, and makes the loss NaN. */
function guardProbability(x: Expr, name: string, hint: string): Expr {
  return x.bitcast().guard(x.lt(0).or(x.gt(1)).not(), (bits) => {
    const [value] = new Float32Array(Int32Array.of(bits).buffer);
    return `the ${name} holds ${Number(value.toPrecision(8))}, but probabilities must be from 0 to 1${hint}`;
  });
}

function assertOperands(x: Tensor, truth: Tensor, weights: Readonly<Record<string, Tensor | null>>): void {
  assertFloat({ input: x, target: truth, ...weights });
  if (!sameNumbers(x.shape, truth.shape)) {
    throw opError(
      `the target has shape ${formatShape(truth.shape)}, but must have the input's, ${formatShape(x.shape)}`,
    );
  }
  for (const [name, weight] of Object.entries(weights)) {
    if (!weight || broadcastsTo(weight.shape, x.shape)) continue;
    throw opError(`${name} of shape ${formatShape(weight.shape)} does not broadcast to ${formatShape(x.shape)}`);
  }
}
