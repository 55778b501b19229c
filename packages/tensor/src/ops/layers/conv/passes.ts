import { denseStrides, specialisedKernels } from "@kindling/graph";
import type { Tensor } from "../../../core/tensor.ts";
import { contract } from "../../../primitives/contract.ts";
import { axesOf, dimsFrom, relabelled, splitAxis, strided, UNIT } from "../views.ts";
import { extentOf } from "../windows/padded.ts";
import { FIRST_SPATIAL, type Sliding } from "../windows/sliding.ts";
import { windowAxes } from "../windows/window-views.ts";
import { asChannelsLast, fromChannelsLast, paddedChannelsLast } from "./channels-last.ts";

specialisedKernels.wanted = true;

export interface Convolution {
  readonly slidings: readonly Sliding[];
  readonly groups: number;
}

/** A product over `[batch, ...places, group, out]`, summed over `[...taps, in]`. */
export function forwardPass(input: Tensor, weight: Tensor, { slidings, groups }: Convolution): Tensor {
  const source = paddedChannelsLast(input, slidings.map(extentOf));
  const { batch, channels, places, taps } = windowAxes(source, slidings);
  const [group, inputs] = splitAxis(channels, groups);
  const [filters, weightInputs, ...weightTaps] = axesOf(weight);
  const product = contract(
    strided(source, [batch, ...places, group, UNIT, ...taps, inputs]),
    strided(weight, [...splitAxis(filters, groups), ...weightTaps, weightInputs]),
    taps.length + 1,
  );
  return fromChannelsLast(product, [batch[0], filters[0], ...slidings.map(({ output }) => output)]);
}

/** A product over `[...taps, in, group, out]`, summed over `[batch, ...places]`. */
export function weightPass(input: Tensor, grad: Tensor, { slidings, groups }: Convolution): Tensor {
  const source = paddedChannelsLast(input, slidings.map(extentOf));
  const { batch, channels, places, taps } = windowAxes(source, slidings);
  const [group, inputs] = splitAxis(channels, groups);
  const outputs = asChannelsLast(grad);
  const [gradBatch, filters, ...gradPlaces] = axesOf(outputs);
  const product = contract(
    strided(source, [...taps, inputs, group, UNIT, batch, ...places]),
    strided(outputs, [...splitAxis(filters, groups), gradBatch, ...gradPlaces]),
    places.length + 1,
  );
  const shape = [filters[0], inputs[0], ...slidings.map(({ kernel }) => kernel)];
  return relabelled(product, shape, denseStrides(shape, [...dimsFrom(FIRST_SPATIAL, shape.length), 1, 0]));
}
