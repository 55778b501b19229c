import {
  adaptiveAvgPool1d,
  adaptiveAvgPool2d,
  avgPool1d,
  avgPool2d,
  interpolate,
  maxPool1d,
  maxPool2d,
  type Tensor,
} from "@kindling/tensor";
import { Configured, Optionless } from "./configured.ts";
import type { Sizes } from "./conv.ts";

interface PoolOptions {
  /** By default, the kernel's size. */
  readonly stride?: Sizes;
  readonly padding?: Sizes;
  readonly ceilMode?: boolean;
}

export interface MaxPoolOptions extends PoolOptions {
  readonly dilation?: Sizes;
}

export interface AvgPoolOptions extends PoolOptions {
  readonly countIncludePad?: boolean;
}

export interface UpsampleOptions {
  readonly size?: Sizes | null;
  readonly scaleFactor?: Sizes | null;
  readonly mode?: "nearest" | "linear" | "bilinear";
  readonly alignCorners?: boolean;
}

export abstract class MaxPool extends Configured<MaxPoolOptions> {
  readonly kernelSize: Sizes;

  constructor(kernelSize: Sizes, options?: MaxPoolOptions) {
    super(options, { stride: kernelSize, padding: 0, dilation: 1, ceilMode: false });
    this.kernelSize = kernelSize;
  }
}

export abstract class AvgPool extends Configured<AvgPoolOptions> {
  readonly kernelSize: Sizes;

  constructor(kernelSize: Sizes, options?: AvgPoolOptions) {
    super(options, { stride: kernelSize, padding: 0, ceilMode: false, countIncludePad: true });
    this.kernelSize = kernelSize;
  }
}

export abstract class AdaptivePool extends Optionless {
  readonly outputSize: Sizes;

  constructor(outputSize: Sizes, options?: Record<string, never>) {
    super(options);
    this.outputSize = outputSize;
  }
}

/** The largest value in each window. For its position too, use the op `maxPool1d`. */
export class MaxPool1d extends MaxPool {
  forward(input: Tensor): Tensor {
    return maxPool1d(input, this.kernelSize, this.options);
  }
}

/** The largest value in each window. For its position too, use the op `maxPool2d`. */
export class MaxPool2d extends MaxPool {
  forward(input: Tensor): Tensor {
    return maxPool2d(input, this.kernelSize, this.options);
  }
}

/** The mean of each window along the last dimension. */
export class AvgPool1d extends AvgPool {
  forward(input: Tensor): Tensor {
    return avgPool1d(input, this.kernelSize, this.options);
  }
}

/** The mean of each window over the last two dimensions. */
export class AvgPool2d extends AvgPool {
  forward(input: Tensor): Tensor {
    return avgPool2d(input, this.kernelSize, this.options);
  }
}

/** Averages any length down to `outputSize`. */
export class AdaptiveAvgPool1d extends AdaptivePool {
  forward(input: Tensor): Tensor {
    return adaptiveAvgPool1d(input, this.outputSize);
  }
}

/** Averages any height and width down to `outputSize`. */
export class AdaptiveAvgPool2d extends AdaptivePool {
  forward(input: Tensor): Tensor {
    return adaptiveAvgPool2d(input, this.outputSize);
  }
}

/** Resizes the spatial dimensions to `size`, or by `scaleFactor`. */
export class Upsample extends Configured<UpsampleOptions> {
  constructor(options: UpsampleOptions) {
    super(options, { size: null, scaleFactor: null, mode: "nearest", alignCorners: false });
  }

  forward(input: Tensor): Tensor {
    return interpolate(input, this.options);
  }
}
