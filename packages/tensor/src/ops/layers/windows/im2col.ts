import type { Tensor } from "../../../core/tensor.ts";
import { input, intOrList, op, tensorType } from "../../op.ts";
import { SHAPE_OP } from "../../shape/arguments.ts";
import { pad } from "../../shape/pad.ts";
import { asBatch, perDimension } from "../arguments.ts";
import { assertFits, FIRST_SPATIAL, type Sliding, spanOf } from "./sliding.ts";

/**
 * Each window of `[batch?, channels, height, width]` as a column of `[batch?, channels * kernelHeight * kernelWidth, windows]`.
 * It is `nn.unfold` too, and PyTorch's `F.unfold`.
 */
export const im2col = op("im2col", {
  args: [input, intOrList.arg("kernelSize")],
  options: { dilation: intOrList.default(1), padding: intOrList.default(0), stride: intOrList.default(1) },
  returns: tensorType,
  meta: SHAPE_OP,
}).implement((x, kernelSize, options): Tensor => {
  const batch = asBatch(x, 2);
  const kernels = perDimension("kernelSize", kernelSize, 2, 1);
  const dilations = perDimension("dilation", options.dilation, 2, 1);
  const paddings = perDimension("padding", options.padding, 2, 0);
  const slidings = perDimension("stride", options.stride, 2, 1).map((stride, i): Sliding => {
    const axis = {
      input: batch.size(FIRST_SPATIAL + i),
      kernel: kernels[i],
      dilation: dilations[i],
      padding: paddings[i],
    };
    return { ...axis, stride, output: Math.floor((axis.input + 2 * axis.padding - spanOf(axis)) / stride) + 1 };
  });
  assertFits(slidings);
  const [rows, columns] = paddings;
  const windows = slidings.reduce(
    (source, axis, i) =>
      source.unfold(FIRST_SPATIAL + i, spanOf(axis), axis.stride).slice(-1, null, null, axis.dilation),
    rows + columns > 0 ? pad(batch, [columns, columns, rows, rows]) : batch,
  );
  const result = windows.permute([0, 1, 4, 5, 2, 3]).flatten(4).flatten(1, 3);
  return batch === x ? result : result.squeeze(0);
});
