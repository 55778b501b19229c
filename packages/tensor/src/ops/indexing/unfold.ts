import { t } from "@kindling/dispatch";
import type { Expr } from "@kindling/graph";
import { differentiable } from "../../autograd/differentiable.ts";
import { opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { filled, viewOf } from "../../primitives/copy.ts";
import { Formula, map } from "../../primitives/map.ts";
import { input, op, tensorType } from "../op.ts";
import { existingDim, SHAPE_OP } from "../shape/arguments.ts";

/** A view of the windows of `size` that start every `step` along `dim`. They take its place, and their elements come last. */
export const unfold = op("unfold", {
  args: [input, t.int.arg("dim"), t.int.arg("size"), t.int.arg("step")],
  returns: tensorType,
  meta: SHAPE_OP,
}).implement((x, dim, size, step): Tensor => {
  const at = existingDim(x, dim);
  if (size >= 0 && size <= x.shape[at] && step > 0) return windows([x], [at, size, step]);
  throw opError(`size must be from 0 to ${x.shape[at]} and step above 0, not ${size} and ${step}`, RangeError);
});

const identity = new Formula((x: Expr): Expr => x);

const windows = differentiable<[Tensor], [dim: number, size: number, step: number]>({
  name: "unfold",
  forward([source], [dim, size, step]): Tensor {
    const { shape, strides, offset } = source.view;
    return viewOf(source, {
      shape: [...shape.with(dim, Math.floor((shape[dim] - size) / step) + 1), size],
      strides: [...strides.with(dim, strides[dim] * step), strides[dim]],
      offset,
    });
  },
  backward(grad, { attributes: [dim, size, step], shapes: [shape] }): Tensor[] {
    const { device } = grad;
    const positions = map(identity, [{ shape: [grad.size(dim), size], strides: [step, 1], offset: 0 }], {
      device,
    }).flatten();
    return [
      filled(shape, 0, "float32", device).indexAdd(dim, positions, grad.movedim(-1, dim + 1).flatten(dim, dim + 1)),
    ];
  },
});
