import { Linear, Module } from "@kindling/nn";
import { linear, parameter, type Tensor, zeros } from "@kindling/tensor";

/** GPT-2's linear layer, under transformers' name for it. Its `weight` is `[inFeatures, outFeatures]`. */
export class Conv1D extends Module {
  readonly inFeatures: number;
  readonly outFeatures: number;
  weight: Tensor;
  bias: Tensor;

  constructor(inFeatures: number, outFeatures: number) {
    super();
    this.inFeatures = inFeatures;
    this.outFeatures = outFeatures;
    this.weight = parameter(zeros([inFeatures, outFeatures]));
    this.bias = parameter(zeros([outFeatures]));
  }

  forward(input: Tensor): Tensor {
    return linear(input, this.weight.t(), this.bias);
  }
}

export type Projection = Linear | Conv1D;

export function isProjection(module: unknown): module is Projection {
  return module instanceof Linear || module instanceof Conv1D;
}
