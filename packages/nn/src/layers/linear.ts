import { linear, type Tensor } from "@kindling/tensor";
import { is } from "@kindling/tensor/internal";
import { assertSizes } from "../checks.ts";
import { reserve } from "../module/fields.ts";
import { Layer, optionsOf } from "./layer.ts";
import { newParameter, resetByFanIn } from "./weights.ts";

/** `input · weightᵀ + bias` over the last dimension. `weight` is `[outFeatures, inFeatures]`. */
export class Linear extends Layer {
  readonly inFeatures: number;
  readonly outFeatures: number;
  weight: Tensor;
  bias: Tensor | null;

  constructor(inFeatures: number, outFeatures: number, options?: { readonly bias?: boolean }) {
    super();
    const { bias } = optionsOf(new.target, options, { bias: is.boolean.default(true) });
    assertSizes(this, { inFeatures, outFeatures }, 0);
    this.inFeatures = inFeatures;
    this.outFeatures = outFeatures;
    this.weight = newParameter([outFeatures, inFeatures]);
    this.bias = bias ? newParameter([outFeatures]) : null;
    reserve(this, "parameter", "bias");
    this.resetParameters();
  }

  resetParameters(): void {
    resetByFanIn(this.weight, this.bias);
  }

  forward(input: Tensor): Tensor {
    return linear(input, this.weight, this.bias);
  }
}
