import type { Shape, Tensor } from "@kindling/tensor";
import { Configured, Optionless } from "./configured.ts";

/** Returns its input: a placeholder for a layer that is left out. */
export class Identity extends Optionless {
  forward(input: Tensor): Tensor {
    return input;
  }
}

/** Merges dimensions into one; by default, all but the batch. */
export class Flatten extends Configured<{ readonly startDim?: number; readonly endDim?: number }> {
  constructor(options?: Partial<Flatten["options"]>) {
    super(options, { startDim: 1, endDim: -1 });
  }

  forward(input: Tensor): Tensor {
    return input.flatten(this.options);
  }
}

/** Splits one dimension into several, of which one may be -1. */
export class Unflatten extends Optionless {
  readonly dim: number;
  readonly unflattenedSize: Shape;

  constructor(dim: number, unflattenedSize: Shape) {
    super();
    this.dim = dim;
    this.unflattenedSize = [...unflattenedSize];
  }

  forward(input: Tensor): Tensor {
    return input.unflatten(this.dim, this.unflattenedSize);
  }
}
