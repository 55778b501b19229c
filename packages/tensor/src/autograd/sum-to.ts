import { type Shape, sameNumbers } from "@kindling/graph";
import type { Tensor } from "../core/tensor.ts";
import { rowMajorOrder, viewOf } from "../primitives/copy.ts";
import { reduce } from "../primitives/reduce.ts";
import { differentiable } from "./differentiable.ts";

/** Undoes broadcasting: sums `grad` down to `shape`. It returns `grad` itself if that has the shape already. */
export function sumTo(grad: Tensor, shape: Shape): Tensor {
  return sameNumbers(grad.shape, shape) ? grad : summedTo([grad], shape);
}

const summedTo = differentiable<[Tensor], Shape>({
  name: "sumTo",
  forward([grad], shape) {
    const added = grad.ndim - shape.length;
    const dims = rowMajorOrder(grad.shape).filter((dim) => grad.shape[dim] !== 1 && (shape[dim - added] ?? 1) === 1);
    const sum = dims.length > 0 ? reduce("sum", grad, dims) : grad;
    const { strides, offset } = sum.view;
    return viewOf(sum, { shape: sum.shape.slice(added), strides: strides.slice(added), offset });
  },
  backward: (grad, { shapes }) => [grad.expand(shapes[0])],
});
