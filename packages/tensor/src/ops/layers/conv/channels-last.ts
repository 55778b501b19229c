import { denseStrides, type Shape } from "@kindling/graph";
import type { Tensor } from "../../../core/tensor.ts";
import { copy } from "../../../primitives/copy.ts";
import { dimsFrom, relabelled } from "../views.ts";
import { type Extent, padded } from "../windows/padded.ts";
import { FIRST_SPATIAL } from "../windows/sliding.ts";

// With the channels innermost in memory, a row of a window is one run of numbers, as a matrix product wants it.

export function channelsLastOrder(rank: number): number[] {
  return [0, ...dimsFrom(FIRST_SPATIAL, rank), 1];
}

export function asChannelsLast(source: Tensor): Tensor {
  const isReady = source.shape[1] === 1 || source.view.strides[1] === 1;
  return isReady ? source : copy(source, channelsLastOrder(source.ndim));
}

/** Copies at most once. */
export function paddedChannelsLast(source: Tensor, extents: readonly Extent[]): Tensor {
  return asChannelsLast(padded(source, extents, 0, channelsLastOrder(source.ndim)));
}

/** Names the dimensions of a fresh product whose memory is channels-last. */
export function fromChannelsLast(product: Tensor, shape: Shape): Tensor {
  return relabelled(product, shape, denseStrides(shape, channelsLastOrder(shape.length)));
}
