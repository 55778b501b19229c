import { type Expr, sizeOf } from "@kindling/graph";
import type { Tensor } from "../../../core/tensor.ts";
import { coordinate, Formula, map, structural } from "../../../primitives/map.ts";
import { dimsFrom, inGroupsOf } from "../views.ts";
import { FIRST_SPATIAL, reachOf, type Sliding, tiling } from "../windows/sliding.ts";
import { resample, type Term } from "./resample.ts";
import { windowSum, windowsOn } from "./window-sum.ts";

const tapsInRange = new Formula(
  (...geometry: Expr[]): Expr =>
    inGroupsOf(3, geometry)
      .map(([start, kernel, end]) => start.add(kernel).min(end).sub(start.max(0)).cast("f32"))
      .reduce((a, b) => a.mul(b)),
);

/** The mean of each window. Taps past the padding never count, and those in it only if asked. */
export function windowMean(batch: Tensor, slidings: readonly Sliding[], countPadding: boolean): Tensor {
  const sums = windowSum([batch], windowsOn(batch, slidings));
  const ranges = slidings.map(({ input, padding }) =>
    countPadding ? { first: 0, end: input + 2 * padding } : { first: -padding, end: input },
  );
  if (ranges.every(({ first, end }, i) => first === 0 && reachOf(slidings[i]) <= end)) {
    return sums.div(sizeOf(slidings.map(({ kernel }) => kernel)));
  }
  const geometry = slidings.flatMap(({ stride, kernel }, i) => [
    coordinate(sums.shape, FIRST_SPATIAL + i, stride, ranges[i].first),
    structural(kernel),
    structural(ranges[i].end),
  ]);
  return sums.div(map(tapsInRange, geometry, { device: batch.device }));
}

/** The means of as many evenly spread windows as `sizes` asks for. */
export function adaptiveMean(batch: Tensor, sizes: readonly number[]): Tensor {
  const inputs = batch.shape.slice(FIRST_SPATIAL);
  if (sizes.every((size, i) => inputs[i] % size === 0)) {
    const tiles = sizes.map((size, i) => tiling(inputs[i], size));
    return windowMean(batch, tiles, true);
  }
  return sizes.reduce((source, size, i) => {
    const rows = dimsFrom(0, size).map((place) => adaptiveWindow(place, inputs[i], size));
    return resample([source], { dim: FIRST_SPATIAL + i, inputSize: inputs[i], rows });
  }, batch);
}

function adaptiveWindow(place: number, input: number, output: number): Term[] {
  const indices = dimsFrom(Math.floor((place * input) / output), Math.ceil(((place + 1) * input) / output));
  return indices.map((index) => ({ index, weight: 1 / indices.length }));
}
