import type { Sequential } from "@kindling/nn";
import { binaryCrossEntropyWithLogits, crossEntropy, mseLoss, type Tensor } from "@kindling/tensor";
import { sameNumbers, show } from "@kindling/tensor/internal";
import { type InputsWithLabels, type ModelOutput, PreTrainedModel, splitInputs } from "./pretrained.ts";

/** A model that gives `[batch, labels]` logits. */
export abstract class Classifier extends PreTrainedModel {
  /**
   * `labels` are int32 classes, one for each row. As in transformers, a model with one label does regression, and
   * float labels in the shape of the logits are as many yes-or-no questions, unless `problem_type` says otherwise.
   */
  forward<Inputs extends InputsWithLabels>(inputs: Inputs): ModelOutput<Inputs> {
    const [rest, labels] = splitInputs(inputs);
    const logits = (this.head as Sequential).forward(this.headInput(this.base.forward(rest), rest));
    return (labels ? { logits, loss: this.lossOf(logits, labels) } : { logits }) as ModelOutput<Inputs>;
  }

  /** @internal */
  protected lossOf(logits: Tensor, labels: Tensor): Tensor {
    const [rows, count] = logits.shape;
    const usual = labels.dtype === "int32" || labels.numel() === rows ? "single_label" : "multi_label";
    const problem = this.config.problem_type ?? (count === 1 ? "regression" : `${usual}_classification`);
    if (problem === "single_label_classification") return crossEntropy(logits, classes(labels, [rows]).flatten());
    if (!sameNumbers(labels.shape, logits.shape) && !(count === 1 && sameNumbers(labels.shape, [rows]))) {
      throw new RangeError(
        `forward: for ${problem}, labels must have shape ${show(logits.shape)}, not ${show(labels.shape)}`,
      );
    }
    // It is saved, so that whoever loads the model knows not to take a softmax.
    Object.assign(this.config, { problem_type: problem });
    const loss = problem === "regression" ? mseLoss : binaryCrossEntropyWithLogits;
    return loss(logits, labels.to("float32").reshape(logits.shape));
  }
}

/** A model that gives `[batch, length, labels]` logits. */
export abstract class TokenClassifier extends Classifier {
  /** @internal */
  protected override lossOf(logits: Tensor, labels: Tensor): Tensor {
    return crossEntropy(logits.flatten(0, 1), classes(labels, logits.shape.slice(0, 2)).flatten());
  }
}

/** Checks that labels are classes of this shape, perhaps with a last dimension of 1. */
export function classes(labels: Tensor, shape: readonly number[]): Tensor {
  const fits = sameNumbers(labels.shape, shape) || sameNumbers(labels.shape, [...shape, 1]);
  if (fits && labels.dtype === "int32") return labels.reshape(shape);
  throw new TypeError(
    `forward: labels must be int32 classes of shape ${show(shape)}, not ${labels.dtype} ${show(labels.shape)}`,
  );
}
