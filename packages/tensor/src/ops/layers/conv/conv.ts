import { t } from "@kindling/dispatch";
import { formatShape, opError } from "../../../core/errors.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { input, intOrList, op, tensorType } from "../../op.ts";
import { assertFloat } from "../../promotion.ts";
import { asBatch, assertBetween, assertParameters, batchedLike, perDimension } from "../arguments.ts";
import { assertFits, FIRST_SPATIAL, type Sliding, spanOf } from "../windows/sliding.ts";
import { convolve, convolveTransposed } from "./convolve.ts";

type Sizes = number | readonly number[];

interface ConvOptions {
  readonly stride: Sizes;
  readonly padding: Sizes | "same" | "valid";
  readonly dilation: Sizes;
  readonly groups: number;
}

interface TransposeOptions extends ConvOptions {
  readonly padding: Sizes;
  readonly outputPadding: Sizes;
}

const args = [input, tensorType.arg("weight"), tensorType.optional("bias")] as const;
const spacing = { stride: intOrList.default(1), dilation: intOrList.default(1), groups: t.int.default(1) };
const declaration = {
  args,
  options: { ...spacing, padding: t.union(intOrList, t.literal("same", "valid")).default(0) },
  returns: tensorType,
  meta: { category: "conv" },
} as const;
const transposed = {
  ...declaration,
  options: { ...spacing, padding: intOrList.default(0), outputPadding: intOrList.default(0) },
} as const;

/** Convolves `[batch?, in, length]` with a weight of shape `[out, in / groups, kernel]`. */
export const conv1d = op("conv1d", declaration).implement((x, weight, bias, options) =>
  conv(1, x, weight, bias, options),
);

/** Convolves `[batch?, in, height, width]` with a weight of shape `[out, in / groups, kernelHeight, kernelWidth]`. */
export const conv2d = op("conv2d", declaration).implement((x, weight, bias, options) =>
  conv(2, x, weight, bias, options),
);

/** Convolves `[batch?, in, depth, height, width]` with a weight of shape `[out, in / groups, ...kernel]`. */
export const conv3d = /* @__PURE__ */ op("conv3d", declaration).implement((x, weight, bias, options) =>
  conv(3, x, weight, bias, options),
);

/** The transpose of `conv2d`, which upsamples. The weight has shape `[in, out / groups, kernelHeight, kernelWidth]`. */
export const convTranspose2d = /* @__PURE__ */ op("convTranspose2d", transposed).implement((x, weight, bias, options) =>
  convTranspose(2, x, weight, bias, options),
);

/** The transpose of `conv3d`. The weight has shape `[in, out / groups, ...kernel]`. */
export const convTranspose3d = /* @__PURE__ */ op("convTranspose3d", transposed).implement((x, weight, bias, options) =>
  convTranspose(3, x, weight, bias, options),
);

function convTranspose(
  rank: number,
  x: Tensor,
  weight: Tensor,
  bias: Tensor | null,
  options: TransposeOptions,
): Tensor {
  const { groups } = options;
  const batch = asBatch(x, rank);
  assertWeight(weight, rank, groups);
  assertChannels(x, batch, weight, weight.shape[0]);
  const paddings = perDimension("padding", options.padding, rank, 0);
  const extras = perDimension("outputPadding", options.outputPadding, rank, 0);
  const slidings = kernelAxes(weight, options).map((axis, i): Sliding => {
    if (extras[i] >= Math.max(axis.stride, axis.dilation)) {
      throw opError(
        `outputPadding ${extras[i]} must be smaller than the stride (${axis.stride}) or the dilation (${axis.dilation})`,
      );
    }
    const output = batch.shape[FIRST_SPATIAL + i];
    const size = (output - 1) * axis.stride + spanOf(axis) + extras[i] - 2 * paddings[i];
    if (size < 1)
      throw opError(`padding ${paddings[i]} leaves no output for an input of shape ${formatShape(x.shape)}`);
    return { ...axis, input: size, output, padding: paddings[i] };
  });
  return batchedLike(x, withBias(convolveTransposed([batch, weight], { slidings, groups }), bias));
}

function conv(rank: number, x: Tensor, weight: Tensor, bias: Tensor | null, options: ConvOptions): Tensor {
  const { groups, padding } = options;
  const batch = asBatch(x, rank);
  assertWeight(weight, rank, groups);
  assertChannels(x, batch, weight, weight.shape[1] * groups);
  const paddings = perDimension("padding", typeof padding === "string" ? 0 : padding, rank, 0);
  const slidings = kernelAxes(weight, options).map((axis, i): Sliding => {
    if (padding === "same" && axis.stride > 1) {
      throw opError(`padding "same" needs stride 1, not ${axis.stride}. Give the padding as a number.`);
    }
    const size = batch.shape[FIRST_SPATIAL + i];
    const bothSides = padding === "same" ? spanOf(axis) - 1 : 2 * paddings[i];
    const output = Math.floor((size + bothSides - spanOf(axis)) / axis.stride) + 1;
    return { ...axis, input: size, output, padding: Math.floor(bothSides / 2) };
  });
  assertFits(slidings);
  return batchedLike(x, withBias(convolve([batch, weight], { slidings, groups }), bias));
}

function kernelAxes(weight: Tensor, options: ConvOptions): Pick<Sliding, "kernel" | "stride" | "dilation">[] {
  const kernels = weight.shape.slice(FIRST_SPATIAL);
  const strides = perDimension("stride", options.stride, kernels.length, 1);
  const dilations = perDimension("dilation", options.dilation, kernels.length, 1);
  return kernels.map((kernel, i) => ({ kernel, stride: strides[i], dilation: dilations[i] }));
}

function assertWeight(weight: Tensor, rank: number, groups: number): void {
  assertFloat({ weight });
  assertBetween("groups", groups, 1);
  const { shape } = weight;
  if (shape.length !== FIRST_SPATIAL + rank || shape.includes(0, FIRST_SPATIAL)) {
    throw opError(
      `the weight must have ${FIRST_SPATIAL + rank} dimensions and a kernel, not shape ${formatShape(shape)}`,
    );
  }
  if (shape[0] % groups !== 0) {
    throw opError(`the first size of the weight's shape ${formatShape(shape)} does not divide into ${groups} groups`);
  }
}

function assertChannels(x: Tensor, batch: Tensor, weight: Tensor, expected: number): void {
  if (batch.shape[1] === expected) return;
  const hint = x.size(-1) === expected ? ". Channels come before the spatial dimensions: use permute()." : "";
  throw opError(
    `the input of shape ${formatShape(x.shape)} has ${batch.shape[1]} channels, ` +
      `but the weight of shape ${formatShape(weight.shape)} expects ${expected}${hint}`,
  );
}

function withBias(output: Tensor, bias: Tensor | null): Tensor {
  if (!bias) return output;
  const [, channels, ...spatial] = output.shape;
  assertParameters({ bias }, [channels], () => `for ${channels} output channels`);
  return output.add(bias.reshape([channels, ...spatial.map(() => 1)]));
}
