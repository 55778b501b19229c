import {
  adaptiveAvgPool1d,
  adaptiveAvgPool2d,
  adaptiveAvgPool3d,
  avgPool1d,
  avgPool2d,
  avgPool3d,
  im2col,
  interpolate,
  maxPool1d,
  maxPool2d,
  maxPool3d,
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

export interface UnfoldOptions {
  readonly dilation?: Sizes;
  readonly padding?: Sizes;
  readonly stride?: Sizes;
}

export interface UpsampleOptions {
  readonly size?: Sizes | null;
  readonly scaleFactor?: Sizes | null;
  readonly mode?: "nearest" | "nearest-exact" | "linear" | "bilinear" | "trilinear" | "bicubic" | "area";
  readonly alignCorners?: boolean;
}

export interface Pool<Options> extends OpLayer<Options> {
  readonly kernelSize: Sizes;
}

/** `null` keeps a size. */
type OutputSize = number | readonly (number | null)[];

export interface AdaptivePool extends Layer {
  readonly outputSize: OutputSize;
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
): LayerClass<[outputSize: OutputSize, options?: NoOptions], AdaptivePool> {
  return class extends Layer {
    readonly outputSize: OutputSize;

    constructor(outputSize: OutputSize, options?: object) {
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

/** The largest value in each window. For its position too, use the op `maxPool3d`. */
export class MaxPool3d extends /* @__PURE__ */ poolOf(maxPool3d, MAX) {}

/** The mean of each window along the last dimension. */
export class AvgPool1d extends /* @__PURE__ */ poolOf(avgPool1d, AVERAGE) {}

/** The mean of each window over the last two dimensions. */
export class AvgPool2d extends /* @__PURE__ */ poolOf(avgPool2d, AVERAGE) {}

/** The mean of each window over the last three dimensions. */
export class AvgPool3d extends /* @__PURE__ */ poolOf(avgPool3d, AVERAGE) {}

/** Each window of an image as a column: `[batch, channels * kernelHeight * kernelWidth, windows]`. */
export class Unfold extends /* @__PURE__ */ poolOf<UnfoldOptions>(im2col, { dilation: 1, padding: 0, stride: 1 }) {}

/** Averages any length down to `outputSize`. */
export class AdaptiveAvgPool1d extends /* @__PURE__ */ adaptivePoolOf(adaptiveAvgPool1d) {}

/** Averages any height and width down to `outputSize`. */
export class AdaptiveAvgPool2d extends /* @__PURE__ */ adaptivePoolOf(adaptiveAvgPool2d) {}

/** Averages any depth, height and width down to `outputSize`. */
export class AdaptiveAvgPool3d extends /* @__PURE__ */ adaptivePoolOf(adaptiveAvgPool3d) {}

const RESIZING: UpsampleOptions = { size: null, scaleFactor: null, mode: "nearest", alignCorners: false };
const Resizer: LayerClass<[options: UpsampleOptions], OpLayer<UpsampleOptions>> = /* @__PURE__ */ layerOf(
  interpolate,
  RESIZING,
);

/** Resizes the spatial dimensions to `size`, or by `scaleFactor`. */
export class Upsample extends Resizer {}
