import { type Layout, memoryOrder, type Shape, sizeOf } from "@kindling/graph";
import { differentiable } from "../../autograd/differentiable.ts";
import type { Tensor } from "../../core/tensor.ts";
import { assemble } from "../../primitives/assemble.ts";
import { copy, filled, viewOf } from "../../primitives/copy.ts";
import { constantLike } from "./arguments.ts";
import type { Region } from "./layouts.ts";

// Taking regions out of a tensor and putting them into one: each is the gradient of the other.

/** Regions that cover a tensor, with no element in two. */
export interface Partition {
  readonly shape: Shape;
  /** The whole's dimensions from outermost to innermost in memory. */
  readonly order?: readonly number[];
  readonly regions: readonly Region[];
}

/** A view of each region. However many there are, their gradients are put together in one pass. */
export const separated = differentiable<[Tensor], Partition, readonly Tensor[]>({
  name: "split",
  forward: ([whole], { regions }): Tensor[] => regions.map((region) => viewOf(whole, region(whole.view))),
  backward: (grads, { attributes }): Tensor[] => [joined(grads, attributes)],
});

export const joined = differentiable<readonly Tensor[], Partition>({
  name: "cat",
  forward(sources, partition): Tensor {
    const pieces = sources.map((source, i) => ({ source, region: partition.regions[i] }));
    return assemble(partition, pieces);
  },
  backward: (grad, { attributes }): readonly Tensor[] => separated([grad], attributes),
});

const part = differentiable<[Tensor], { region: Region; strides: Layout["strides"] }>({
  name: "slice",
  forward: ([whole], { region }): Tensor => viewOf(whole, region(whole.view)),
  backward(grad, { attributes: { region, strides }, shapes: [shape] }): Tensor[] {
    const order = memoryOrder(shape, strides);
    if (grad.numel() > 0 && grad.numel() === sizeOf(shape))
      return [joined([grad], { shape, order, regions: [region] })];
    return [overlaid([filled(shape, 0, grad.dtype, grad.device, order), grad], region)];
  },
});

/** A view of one region. */
export function partOf(whole: Tensor, region: Region): Tensor {
  return part([whole], { region, strides: whole.view.strides });
}

/** The first tensor with a region replaced by the second: in place, when nothing else needs the first. */
export const overlaid = differentiable<[Tensor, Tensor], Region>({
  name: "sliceScatter",
  forward: ([base, source], region): Tensor => (source.numel() > 0 ? assemble(base, [{ region, source }]) : copy(base)),
  backward: (grad, { attributes: region, needs }): (Tensor | false)[] => [
    needs[0] && zeroed(grad, region),
    needs[1] && partOf(grad, region),
  ],
});

export function zeroed(base: Tensor, region: Region): Tensor {
  return overlaid([base, constantLike(base, region(base.view).shape, 0)], region);
}
