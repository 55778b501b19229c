import { denseStrides, type Layout, type Shape, sameNumbers } from "@kindling/graph";
import type { Tensor } from "../../../core/tensor.ts";
import { assemble } from "../../../primitives/assemble.ts";
import { copy, filled } from "../../../primitives/copy.ts";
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

/** With fewer channels, asking each pixel whether it is padding takes longer than writing the whole canvas twice. */
const FEW_CHANNELS = 16;

/** Copies at most once. */
export function paddedChannelsLast(source: Tensor, extents: readonly Extent[]): Tensor {
  const order = channelsLastOrder(source.ndim);
  const [batch, channels, ...sizes] = source.shape;
  const shape = [batch, channels, ...extents.map(({ length }) => length)];
  const surrounds = extents.every(({ start, length }, i) => start <= 0 && start + length >= sizes[i]);
  if (channels >= FEW_CHANNELS || !surrounds || sameNumbers(shape, source.shape))
    return asChannelsLast(padded(source, extents, 0, order));
  const region = ({ strides }: Layout): Layout => {
    const offset = extents.reduce((sum, { start }, i) => sum - start * strides[FIRST_SPATIAL + i], 0);
    return { shape: source.shape, strides, offset };
  };
  return assemble(filled(shape, 0, "float32", source.device, order), [{ source, region }]);
}

/** Names the dimensions of a fresh product whose memory is channels-last. */
export function fromChannelsLast(product: Tensor, shape: Shape): Tensor {
  return relabelled(product, shape, denseStrides(shape, channelsLastOrder(shape.length)));
}
