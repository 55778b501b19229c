import { flatten, type Shape, type Tensor } from "@kindling/tensor";
import { Layer, optionsOf } from "./layer.ts";
import { layerOf, type NoOptions } from "./op-layer.ts";

/** Returns its input: a placeholder for a layer that is left out. */
export class Identity extends /* @__PURE__ */ layerOf((input: Tensor) => input) {}

/** Merges dimensions into one; by default, all but the batch. */
export class Flatten extends /* @__PURE__ */ layerOf(flatten, { startDim: 1, endDim: -1 }) {}

/** Splits one dimension into several, of which one may be -1. */
export class Unflatten extends Layer {
  readonly dim: number;
  readonly unflattenedSize: Shape;

  constructor(dim: number, unflattenedSize: Shape, options?: NoOptions) {
    super();
    optionsOf(new.target, options, {});
    this.dim = dim;
    this.unflattenedSize = [...unflattenedSize];
  }

  forward(input: Tensor): Tensor {
    return input.unflatten(this.dim, this.unflattenedSize);
  }
}
