import { broadcastStrides, denseStrides, type Shape, sameNumbers } from "@kindling/graph";
import { differentiable } from "../../autograd/differentiable.ts";
import { sumTo } from "../../autograd/sum-to.ts";
import { Tensor } from "../../core/tensor.ts";
import { asRowMajor, copy, rowMajorOrder, viewOf } from "../../primitives/copy.ts";
import { flippedLayout, permutedLayout, reshapedStrides } from "./layouts.ts";

// Differentiable views of all of a tensor. Their callers have checked the arguments.

export const reshaped = differentiable<[Tensor], Shape>({
  name: "reshape",
  forward([source], shape): Tensor {
    const { view } = source;
    const strides = reshapedStrides(view, shape);
    if (strides) return viewOf(source, { shape, strides, offset: view.offset });
    return viewOf(copy(source, rowMajorOrder(source.shape)), { shape, strides: denseStrides(shape), offset: 0 });
  },
  backward: (grad, { shapes }): Tensor[] => [reshaped([grad], shapes[0])],
});

/** A row-major tensor that does not count as a view, even where it shares storage. */
export const packed = differentiable<[Tensor], Shape>({
  name: "contiguous",
  forward([source], shape): Tensor {
    const { storage, offset } = asRowMajor(source).view;
    return Tensor.of({ storage, shape, strides: denseStrides(shape), offset }, source.dtype);
  },
  backward: (grad, { shapes }): Tensor[] => [inShape(grad, shapes[0])],
});

export const permuted = differentiable<[Tensor], readonly number[]>({
  name: "permute",
  forward: ([source], dims): Tensor => viewOf(source, permutedLayout(source.view, dims)),
  backward(grad, { attributes: dims }): Tensor[] {
    const inverse = dims.map((_, dim) => dims.indexOf(dim));
    return [permuted([grad], inverse)];
  },
});

export const flipped = differentiable<[Tensor], readonly number[]>({
  name: "flip",
  forward: ([source], dims): Tensor => viewOf(source, flippedLayout(source.view, dims)),
  backward: (grad, { attributes: dims }): Tensor[] => [flipped([grad], dims)],
});

export const expanded = differentiable<[Tensor], Shape>({
  name: "expand",
  forward([source], shape): Tensor {
    const { view } = source;
    return viewOf(source, { shape, strides: broadcastStrides(view, shape), offset: view.offset });
  },
  backward: (grad, { shapes }): Tensor[] => [sumTo(grad, shapes[0])],
});

/** `source` itself if it has the shape, else reshaped. */
export function inShape(source: Tensor, shape: Shape): Tensor {
  return sameNumbers(source.shape, shape) ? source : reshaped([source], shape);
}

/** `source` itself if it has the shape, else expanded. */
export function spreadTo(source: Tensor, shape: Shape): Tensor {
  return sameNumbers(source.shape, shape) ? source : expanded([source], shape);
}
