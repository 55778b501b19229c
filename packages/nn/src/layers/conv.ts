import { conv1d, conv2d, convTranspose2d, pad, scope, type Tensor } from "@kindling/tensor";
import { Module } from "../module/module.ts";
import { assertChoice, assertDivisible, assertSizes, nameOf, resolveOptions, show } from "../options.ts";
import { newParameter, resetByFanIn } from "./weights.ts";

/** One number for all spatial dimensions, or one for each. */
export type Sizes = number | readonly number[];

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

const SHARED_DEFAULTS = { stride: 1, padding: 0, dilation: 1, groups: 1, bias: true };

interface Form extends Required<SharedOptions> {
  readonly dims: number;
  readonly transposed: boolean;
}

export abstract class ConvBase extends Module {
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
    assertSizes(this, { inChannels, outChannels, groups });
    assertDivisible(this, { inChannels, outChannels }, "groups", groups);
    this.inChannels = inChannels;
    this.outChannels = outChannels;
    this.kernelSize = perDimension(this, "kernelSize", kernelSize, dims, 1);
    this.stride = perDimension(this, "stride", form.stride, dims, 1);
    this.dilation = perDimension(this, "dilation", form.dilation, dims, 1);
    this.groups = groups;
    const [whole, grouped] = form.transposed ? [inChannels, outChannels] : [outChannels, inChannels];
    this.weight = newParameter([whole, grouped / groups, ...this.kernelSize]);
    this.bias = form.bias ? newParameter([outChannels]) : null;
    this.resetParameters();
  }

  resetParameters(): void {
    resetByFanIn(this.weight, this.bias);
  }
}

export abstract class Conv extends ConvBase {
  readonly padding: readonly number[] | "valid" | "same";
  readonly paddingMode: (typeof PADDING_MODES)[number];

  constructor(dims: number, inChannels: number, outChannels: number, kernelSize: Sizes, options?: ConvOptions) {
    const resolved = resolveOptions(new.target.name, options, { ...SHARED_DEFAULTS, paddingMode: "zeros" });
    super(inChannels, outChannels, kernelSize, { ...resolved, dims, transposed: false });
    const { padding, paddingMode } = resolved;
    assertChoice(this, "paddingMode", paddingMode, PADDING_MODES);
    if (typeof padding === "string") assertChoice(this, "padding", padding, ["valid", "same"]);
    if (padding === "same" && this.stride.some((step) => step !== 1)) {
      throw new RangeError(`${nameOf(this)}: padding "same" needs a stride of 1, not ${show(this.stride)}`);
    }
    this.padding = typeof padding === "string" ? padding : perDimension(this, "padding", padding, dims, 0);
    this.paddingMode = paddingMode;
  }

  forward(input: Tensor): Tensor {
    const { weight, bias, stride, dilation, groups, padding, paddingMode } = this;
    const convolve = this.kernelSize.length === 1 ? conv1d : conv2d;
    if (paddingMode === "zeros") return convolve(input, weight, bias, { stride, padding, dilation, groups });
    return scope(() => {
      const padded = pad(input, this.#margins().reverse().flat(), { mode: paddingMode });
      return convolve(padded, weight, bias, { stride, dilation, groups });
    });
  }

  /** The padding before and after each spatial dimension. */
  #margins(): [number, number][] {
    const { padding, dilation } = this;
    return this.kernelSize.map((size, dim) => {
      const total = padding === "valid" ? 0 : padding === "same" ? dilation[dim] * (size - 1) : 2 * padding[dim];
      return [Math.floor(total / 2), Math.ceil(total / 2)];
    });
  }
}

/** Convolves `[batch, channels, length]`. `weight` is `[outChannels, inChannels / groups, kernelSize]`. */
export class Conv1d extends Conv {
  constructor(inChannels: number, outChannels: number, kernelSize: Sizes, options?: ConvOptions) {
    super(1, inChannels, outChannels, kernelSize, options);
  }
}

/** Convolves `[batch, channels, height, width]`. `weight` is `[outChannels, inChannels / groups, ...kernelSize]`. */
export class Conv2d extends Conv {
  constructor(inChannels: number, outChannels: number, kernelSize: Sizes, options?: ConvOptions) {
    super(2, inChannels, outChannels, kernelSize, options);
  }
}

/** The transpose of `Conv2d`, which upsamples. `weight` is `[inChannels, outChannels / groups, ...kernelSize]`. */
export class ConvTranspose2d extends ConvBase {
  readonly padding: readonly number[];
  readonly outputPadding: readonly number[];

  constructor(inChannels: number, outChannels: number, kernelSize: Sizes, options?: ConvTransposeOptions) {
    const resolved = resolveOptions(new.target.name, options, { ...SHARED_DEFAULTS, outputPadding: 0 });
    super(inChannels, outChannels, kernelSize, { ...resolved, dims: 2, transposed: true });
    this.padding = perDimension(this, "padding", resolved.padding, 2, 0);
    this.outputPadding = perDimension(this, "outputPadding", resolved.outputPadding, 2, 0);
  }

  forward(input: Tensor): Tensor {
    const { weight, bias, stride, padding, outputPadding, groups, dilation } = this;
    return convTranspose2d(input, weight, bias, { stride, padding, outputPadding, groups, dilation });
  }
}

function perDimension(layer: Module, name: string, sizes: Sizes, dims: number, least: number): number[] {
  const list: number[] = Array.isArray(sizes) ? [...sizes] : new Array(dims).fill(sizes);
  if (list.length !== dims) {
    throw new RangeError(`${nameOf(layer)}: ${name} must be a number or a list of ${dims}, not ${show(sizes)}`);
  }
  for (const size of list) assertSizes(layer, { [name]: size }, least);
  return list;
}
