import { linear, type Tensor } from "@kindling/tensor";
import { Module } from "../module/module.ts";
import { assertSizes, resolveOptions } from "../options.ts";
import { newParameter, resetByFanIn } from "./weights.ts";

/** `input · weightᵀ + bias` over the last dimension. `weight` is `[outFeatures, inFeatures]`. */
export class Linear extends Module {
  readonly inFeatures: number;
  readonly outFeatures: number;
  weight: Tensor;
  bias: Tensor | null;

  constructor(inFeatures: number, outFeatures: number, options?: { readonly bias?: boolean }) {
    super();
    const { bias } = resolveOptions(this, options, { bias: true });
    assertSizes(this, { inFeatures, outFeatures }, 0);
    this.inFeatures = inFeatures;
    this.outFeatures = outFeatures;
    this.weight = newParameter([outFeatures, inFeatures]);
    this.bias = bias ? newParameter([outFeatures]) : null;
    this.resetParameters();
  }

  resetParameters(): void {
    resetByFanIn(this.weight, this.bias);
  }

  forward(input: Tensor): Tensor {
    return linear(input, this.weight, this.bias);
  }
}
