import { groupNorm, layerNorm, rmsNorm, type Shape, type Tensor } from "@kindling/tensor";
import { is, show } from "@kindling/tensor/internal";
import { assertDivisible, assertSizes } from "../checks.ts";
import { ones, zeros } from "../init/basic.ts";
import { reserve } from "../module/fields.ts";
import { layerError } from "../module/running.ts";
import { Layer, optionsOf } from "./layer.ts";
import { newParameter } from "./weights.ts";

export interface RMSNormOptions {
  readonly eps?: number;
  readonly elementwiseAffine?: boolean;
}

export interface LayerNormOptions extends RMSNormOptions {
  readonly bias?: boolean;
}

export interface GroupNormOptions {
  readonly eps?: number;
  readonly affine?: boolean;
}

const FLOAT32_EPSILON = 2 ** -23;
const ON = is.boolean.default(true);

/** A normalisation, followed by a learned scale and shift. */
export abstract class Norm extends Layer {
  eps: number;
  weight: Tensor | null;
  bias: Tensor | null;

  constructor(shape: Shape, { eps, weight, bias }: { eps: number; weight: boolean; bias: boolean }) {
    super();
    this.eps = eps;
    this.weight = weight ? ones(newParameter(shape)) : null;
    this.bias = bias ? newParameter(shape) : null;
    reserve(this, "parameter", "weight", "bias");
  }

  resetParameters(): void {
    if (this.weight) ones(this.weight);
    if (this.bias) zeros(this.bias);
  }
}

/** Gives the last dimensions, of shape `normalizedShape`, a mean of 0 and a variance of 1. */
export class LayerNorm extends Norm {
  readonly normalizedShape: Shape;

  constructor(normalizedShape: number | Shape, options?: LayerNormOptions) {
    const rules = { eps: is.nonNegative.default(1e-5), elementwiseAffine: ON, bias: ON };
    const { eps, elementwiseAffine, bias } = optionsOf(new.target, options, rules);
    const shape = checkedShape("LayerNorm", normalizedShape);
    super(shape, { eps, weight: elementwiseAffine, bias: elementwiseAffine && bias });
    this.normalizedShape = shape;
  }

  forward(input: Tensor): Tensor {
    return layerNorm(input, this.normalizedShape, this.weight, this.bias, { eps: this.eps });
  }
}

/** Divides the last dimensions, of shape `normalizedShape`, by their root mean square. */
export class RMSNorm extends Norm {
  readonly normalizedShape: Shape;

  constructor(normalizedShape: number | Shape, options?: RMSNormOptions) {
    const rules = { eps: is.nonNegative.default(FLOAT32_EPSILON), elementwiseAffine: ON };
    const { eps, elementwiseAffine } = optionsOf(new.target, options, rules);
    const shape = checkedShape("RMSNorm", normalizedShape);
    super(shape, { eps, weight: elementwiseAffine, bias: false });
    this.normalizedShape = shape;
  }

  forward(input: Tensor): Tensor {
    return rmsNorm(input, this.normalizedShape, this.weight, { eps: this.eps });
  }
}

/** Normalises each sample of `[batch, channels, ...]` within groups of channels. */
export class GroupNorm extends Norm {
  readonly numGroups: number;
  readonly numChannels: number;

  constructor(numGroups: number, numChannels: number, options?: GroupNormOptions) {
    const { eps, affine } = optionsOf(new.target, options, { eps: is.nonNegative.default(1e-5), affine: ON });
    assertSizes("GroupNorm", { numGroups, numChannels });
    super([numChannels], { eps, weight: affine, bias: affine });
    assertDivisible(this, { numChannels }, "numGroups", numGroups);
    this.numGroups = numGroups;
    this.numChannels = numChannels;
  }

  forward(input: Tensor): Tensor {
    if (input.shape[1] !== this.numChannels) {
      throw layerError(this, `expected [batch, ${this.numChannels}, ...], but the input is ${show(input.shape)}`);
    }
    return groupNorm(input, this.numGroups, this.weight, this.bias, { eps: this.eps });
  }
}

function checkedShape(layer: string, normalizedShape: number | Shape): Shape {
  const shape = [normalizedShape].flat();
  for (const size of shape) assertSizes(layer, { normalizedShape: size });
  return shape;
}
