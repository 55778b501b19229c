import { conv1d, conv2d, conv3d, convTranspose2d, convTranspose3d, pad, scope, type Tensor } from "@kindling/tensor";
import { check, is, type Rule, show, type Type } from "@kindling/tensor/internal";
import { assertDivisible, assertSizes, nameOf } from "../checks.ts";
import { reserve } from "../module/fields.ts";
import { Layer, optionsOf } from "./layer.ts";
import { newParameter, resetByFanIn } from "./weights.ts";

/** One number for all spatial dimensions, or one for each. */
export type Sizes = number | readonly number[];

/** Not `#private`, which `clone` could not copy. */
const OP: unique symbol = Symbol();

const PADDING_MODES = ["zeros", "reflect", "replicate", "circular"] as const;

interface SharedOptions {
  readonly stride?: Sizes;
  readonly dilation?: Sizes;
  readonly groups?: number;
  readonly bias?: boolean;
}

/** The options of a convolution layer, as in PyTorch. */
export interface ConvOptions extends SharedOptions {
  readonly padding?: Sizes | "valid" | "same";
  readonly paddingMode?: (typeof PADDING_MODES)[number];
}

/** The options of a transposed convolution layer, as in PyTorch. */
export interface ConvTransposeOptions extends SharedOptions {
  readonly padding?: Sizes;
  readonly outputPadding?: Sizes;
}

function sharedRules(dims: number): Record<"stride" | "dilation" | "padding" | "groups" | "bias", Rule> {
  return {
    stride: sizesType(dims, 1).default(1),
    padding: sizesType(dims, 0).default(0),
    dilation: sizesType(dims, 1).default(1),
    groups: is.whole(1).default(1),
    bias: is.boolean.default(true),
  };
}

interface Form extends Required<SharedOptions> {
  readonly dims: number;
  readonly transposed: boolean;
}

export abstract class ConvBase extends Layer {
  readonly inChannels: number;
  readonly outChannels: number;
  readonly kernelSize: readonly number[];
  readonly stride: readonly number[];
  readonly dilation: readonly number[];
  readonly groups: number;
  weight: Tensor;
  bias: Tensor | null;

  constructor(inChannels: number, outChannels: number, kernelSize: Sizes, form: Form) {
    super();
    const { dims, groups } = form;
    assertSizes(this, { inChannels, outChannels });
    assertDivisible(this, { inChannels, outChannels }, "groups", groups);
    this.inChannels = inChannels;
    this.outChannels = outChannels;
    this.kernelSize = perDimension(check(nameOf(this), "kernelSize", kernelSize, sizesType(dims, 1)), dims);
    this.stride = perDimension(form.stride, dims);
    this.dilation = perDimension(form.dilation, dims);
    this.groups = groups;
    const [whole, grouped] = form.transposed ? [inChannels, outChannels] : [outChannels, inChannels];
    this.weight = newParameter([whole, grouped / groups, ...this.kernelSize]);
    this.bias = form.bias ? newParameter([outChannels]) : null;
    reserve(this, "parameter", "bias");
    this.resetParameters();
  }

  resetParameters(): void {
    resetByFanIn(this.weight, this.bias);
  }
}

export abstract class Conv extends ConvBase {
  readonly padding: readonly number[] | "valid" | "same";
  readonly paddingMode: (typeof PADDING_MODES)[number];
  /** @internal */
  readonly [OP]: typeof conv2d;

  constructor(
    op: typeof conv2d,
    dims: number,
    inChannels: number,
    outChannels: number,
    kernelSize: Sizes,
    options?: ConvOptions,
  ) {
    const resolved = optionsOf(new.target, options, {
      ...sharedRules(dims),
      padding: is.either(sizesType(dims, 0), is.oneOf("valid", "same")).default(0),
      paddingMode: is.oneOf(...PADDING_MODES).default("zeros"),
    });
    super(inChannels, outChannels, kernelSize, { ...resolved, dims, transposed: false });
    const { padding, paddingMode } = resolved;
    if (padding === "same" && this.stride.some((step) => step !== 1)) {
      throw new RangeError(`${nameOf(this)}: padding "same" needs a stride of 1, not ${show(this.stride)}`);
    }
    this.padding = typeof padding === "string" ? padding : perDimension(padding, dims);
    this.paddingMode = paddingMode;
    this[OP] = op;
  }

  forward(input: Tensor): Tensor {
    const { weight, bias, stride, dilation, groups, padding, paddingMode } = this;
    const convolve = this[OP];
    if (paddingMode === "zeros") return convolve(input, weight, bias, { stride, padding, dilation, groups });
    return scope(() => {
      const padded = pad(input, marginsOf(this).reverse().flat(), { mode: paddingMode });
      return convolve(padded, weight, bias, { stride, dilation, groups });
    });
  }
}

/** The padding before and after each spatial dimension. */
function marginsOf({ kernelSize, padding, dilation }: Conv): [number, number][] {
  return kernelSize.map((size, dim) => {
    const total = padding === "valid" ? 0 : padding === "same" ? dilation[dim] * (size - 1) : 2 * padding[dim];
    return [Math.floor(total / 2), Math.ceil(total / 2)];
  });
}

/** Convolves `[batch, channels, length]`. `weight` is `[outChannels, inChannels / groups, kernelSize]`. */
export class Conv1d extends Conv {
  constructor(inChannels: number, outChannels: number, kernelSize: Sizes, options?: ConvOptions) {
    super(conv1d, 1, inChannels, outChannels, kernelSize, options);
  }
}

/** Convolves `[batch, channels, height, width]`. `weight` is `[outChannels, inChannels / groups, ...kernelSize]`. */
export class Conv2d extends Conv {
  constructor(inChannels: number, outChannels: number, kernelSize: Sizes, options?: ConvOptions) {
    super(conv2d, 2, inChannels, outChannels, kernelSize, options);
  }
}

/** Convolves `[batch, channels, depth, height, width]`. `weight` is `[outChannels, inChannels / groups, ...kernelSize]`. */
export class Conv3d extends Conv {
  constructor(inChannels: number, outChannels: number, kernelSize: Sizes, options?: ConvOptions) {
    super(conv3d, 3, inChannels, outChannels, kernelSize, options);
  }
}

export abstract class ConvTranspose extends ConvBase {
  readonly padding: readonly number[];
  readonly outputPadding: readonly number[];
  /** @internal */
  readonly [OP]: typeof convTranspose2d;

  constructor(
    op: typeof convTranspose2d,
    dims: number,
    inChannels: number,
    outChannels: number,
    kernelSize: Sizes,
    options?: ConvTransposeOptions,
  ) {
    const resolved = optionsOf(new.target, options, {
      ...sharedRules(dims),
      outputPadding: sizesType(dims, 0).default(0),
    });
    super(inChannels, outChannels, kernelSize, { ...resolved, dims, transposed: true });
    this.padding = perDimension(resolved.padding, dims);
    this.outputPadding = perDimension(resolved.outputPadding, dims);
    this[OP] = op;
  }

  forward(input: Tensor): Tensor {
    const { weight, bias, stride, padding, outputPadding, groups, dilation } = this;
    const convolve = this[OP];
    return convolve(input, weight, bias, { stride, padding, outputPadding, groups, dilation });
  }
}

/** The transpose of `Conv2d`, which upsamples. `weight` is `[inChannels, outChannels / groups, ...kernelSize]`. */
export class ConvTranspose2d extends ConvTranspose {
  constructor(inChannels: number, outChannels: number, kernelSize: Sizes, options?: ConvTransposeOptions) {
    super(convTranspose2d, 2, inChannels, outChannels, kernelSize, options);
  }
}

/** The transpose of `Conv3d`, which upsamples. `weight` is `[inChannels, outChannels / groups, ...kernelSize]`. */
export class ConvTranspose3d extends ConvTranspose {
  constructor(inChannels: number, outChannels: number, kernelSize: Sizes, options?: ConvTransposeOptions) {
    super(convTranspose3d, 3, inChannels, outChannels, kernelSize, options);
  }
}

function sizesType(dims: number, least: number): Type<Sizes> {
  return is.either(is.whole(least), is.listOf(is.whole(least), dims));
}

function perDimension(sizes: Sizes, dims: number): number[] {
  return typeof sizes === "number" ? new Array(dims).fill(sizes) : [...sizes];
}
