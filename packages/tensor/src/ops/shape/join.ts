import { t } from "@kindling/dispatch";
import { sameNumbers } from "@kindling/graph";
import { promoteTypes } from "../../core/dtype.ts";
import { formatShape, opError } from "../../core/errors.ts";
import { resolveDim } from "../../core/shape.ts";
import type { Tensor } from "../../core/tensor.ts";
import { orderOf, rowMajorOrder } from "../../primitives/copy.ts";
import { op, tensorType } from "../op.ts";
import { existingDim, SHAPE_OP } from "./arguments.ts";
import { consecutiveRegions, positionRegion } from "./layouts.ts";
import { joined } from "./parts.ts";
import { reshaped } from "./rearrange.ts";

const JOIN = {
  args: [t.list(tensorType).arg("tensors")],
  options: { dim: t.int.default(0) },
  positional: ["dim"],
  returns: tensorType,
  meta: SHAPE_OP,
} as const;

/** Joins tensors along an existing dimension, in the widest of their dtypes. One of shape [0] fits any others. */
export const cat = op("cat", JOIN).implement((tensors, { dim }): Tensor => {
  const model = tensors.find((tensor) => !isEmptyVector(tensor)) ?? tensors[0];
  const at = existingDim(model, dim);
  const sources = promoted(tensors).map((tensor, i) => {
    const { shape } = tensor;
    if (isEmptyVector(tensor)) return reshaped([tensor], model.shape.with(at, 0));
    if (shape.length === model.ndim && shape.every((size, d) => d === at || size === model.shape[d])) return tensor;
    throw opError(
      `tensors[${i}] has shape ${formatShape(shape)}, but tensors[${tensors.indexOf(model)}] has ` +
        `${formatShape(model.shape)}. They may differ only in dimension ${at}.`,
    );
  });
  const lengths = sources.map(({ shape }) => shape[at]);
  const total = lengths.reduce((sum, length) => sum + length, 0);
  const regions = consecutiveRegions(at, lengths);
  return joined(sources, { shape: model.shape.with(at, total), order: sharedOrder(sources), regions });
});

/** Joins tensors of one shape along a new dimension, in the widest of their dtypes. */
export const stack = /* @__PURE__ */ op("stack", JOIN).implement((tensors, { dim }): Tensor => {
  const { shape } = tensors[0];
  const at = resolveDim(dim, shape.length + 1);
  const bad = tensors.findIndex((tensor) => !sameNumbers(tensor.shape, shape));
  if (bad >= 0) {
    const shapes = `tensors[${bad}] has shape ${formatShape(tensors[bad].shape)}, but tensors[0] has ${formatShape(shape)}`;
    throw opError(`${shapes}. They must be the same; cat() joins tensors of different lengths.`);
  }
  const order = sharedOrder(tensors).map((d) => (d < at ? d : d + 1));
  return joined(promoted(tensors), {
    shape: shape.toSpliced(at, 0, tensors.length),
    order: order.toSpliced(at, 0, at),
    regions: tensors.map((_, position) => positionRegion(at, position)),
  });
});

function isEmptyVector({ shape }: Tensor): boolean {
  return shape.length === 1 && shape[0] === 0;
}

function promoted(tensors: readonly Tensor[]): Tensor[] {
  const dtype = tensors.map((tensor) => tensor.dtype).reduce(promoteTypes);
  return tensors.map((tensor) => (tensor.dtype === dtype ? tensor : tensor.to(dtype)));
}

/** The memory order of the largest tensor if the others agree with it, so that channels-last stays so. */
function sharedOrder(tensors: readonly Tensor[]): number[] {
  const largest = tensors.reduce((best, tensor) => (tensor.numel() > best.numel() ? tensor : best));
  const [order, rowMajor] = [orderOf(largest), rowMajorOrder(largest.shape)];
  return sameNumbers(order, rowMajor) || tensors.every((tensor) => followsOrder(tensor, order)) ? order : rowMajor;
}

function followsOrder(tensor: Tensor, order: readonly number[]): boolean {
  const { shape, strides } = tensor.view;
  const steps = order.filter((dim) => shape[dim] > 1 && strides[dim] !== 0).map((dim) => Math.abs(strides[dim]));
  return tensor.numel() === 0 || steps.every((step, i) => i === 0 || step <= steps[i - 1]);
}
