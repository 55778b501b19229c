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
import type { Sizes } from "./conv.ts";
import { Layer, optionsOf } from "./layer.ts";
import { type LayerClass, layerOf, type NoOptions, type Op, type OpLayer, rulesOf } from "./op-layer.ts";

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

export interface Pool<Options> extends OpLayer<Options> {
  readonly kernelSize: Sizes;
}

export interface AdaptivePool extends Layer {
  readonly outputSize: Sizes;
  forward(input: Tensor): Tensor;
}

const MAX: MaxPoolOptions = { padding: 0, dilation: 1, ceilMode: false };
const AVERAGE: AvgPoolOptions = { padding: 0, ceilMode: false, countIncludePad: true };

function poolOf<Options>(op: Op, defaults: Options): LayerClass<[kernelSize: Sizes, options?: Options], Pool<Options>> {
  return class extends Layer {
    readonly options: Required<Options>;
    readonly kernelSize: Sizes;

    constructor(kernelSize: Sizes, options?: unknown) {
      super();
      const rules = rulesOf(op, { stride: kernelSize, ...defaults });
      this.options = optionsOf(new.target, options, rules) as Required<Options>;
      this.kernelSize = kernelSize;
    }

    forward(input: Tensor): Tensor {
      return Reflect.apply(op, null, [input, this.kernelSize, this.options]);
    }
  };
}

function adaptivePoolOf(
  op: typeof adaptiveAvgPool2d,
): LayerClass<[outputSize: Sizes, options?: NoOptions], AdaptivePool> {
  return class extends Layer {
    readonly outputSize: Sizes;

    constructor(outputSize: Sizes, options?: object) {
      super();
      optionsOf(new.target, options, {});
      this.outputSize = outputSize;
    }

    forward(input: Tensor): Tensor {
      return op(input, this.outputSize);
    }
  };
}

/** The largest value in each window. For its position too, use the op `maxPool1d`. */
export class MaxPool1d extends /* @__PURE__ */ poolOf(maxPool1d, MAX) {}

/** The largest value in each window. For its position too, use the op `maxPool2d`. */
export class MaxPool2d extends /* @__PURE__ */ poolOf(maxPool2d, MAX) {}

/** The mean of each window along the last dimension. */
export class AvgPool1d extends /* @__PURE__ */ poolOf(avgPool1d, AVERAGE) {}

/** The mean of each window over the last two dimensions. */
export class AvgPool2d extends /* @__PURE__ */ poolOf(avgPool2d, AVERAGE) {}

/** Averages any length down to `outputSize`. */
export class AdaptiveAvgPool1d extends /* @__PURE__ */ adaptivePoolOf(adaptiveAvgPool1d) {}

/** Averages any height and width down to `outputSize`. */
export class AdaptiveAvgPool2d extends /* @__PURE__ */ adaptivePoolOf(adaptiveAvgPool2d) {}

const RESIZING: UpsampleOptions = { size: null, scaleFactor: null, mode: "nearest", alignCorners: false };
const Resizer: LayerClass<[options: UpsampleOptions], OpLayer<UpsampleOptions>> = /* @__PURE__ */ layerOf(
  interpolate,
  RESIZING,
);

/** Resizes the spatial dimensions to `size`, or by `scaleFactor`. */
export class Upsample extends Resizer {}
