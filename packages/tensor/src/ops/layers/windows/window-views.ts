import { denseStrides } from "@kindling/graph";
import type { Tensor } from "../../../core/tensor.ts";
import { type Axis, axesOf, combinations, dimsFrom, gathered, relabelled, strided, UNIT } from "../views.ts";
import { FIRST_SPATIAL, type Sliding } from "./sliding.ts";

/** The axes that walk over the windows of a source that is already padded. */
export interface WindowAxes {
  readonly batch: Axis;
  readonly channels: Axis;
  /** From one window to the next. */
  readonly places: readonly Axis[];
  /** Within a window. */
  readonly taps: readonly Axis[];
}

export function windowAxes(source: Tensor, slidings: readonly Sliding[]): WindowAxes {
  const [batch, channels, ...spatial] = axesOf(source);
  return {
    batch,
    channels,
    places: slidings.map(({ output, stride }, i) => [output, stride * spatial[i][1]]),
    taps: slidings.map(({ kernel, dilation }, i) => [kernel, dilation * spatial[i][1]]),
  };
}

/** A view of shape `[batch, channels, ...places, ...taps]`. */
export function windowsOf(source: Tensor, slidings: readonly Sliding[]): Tensor {
  const { batch, channels, places, taps } = windowAxes(source, slidings);
  return strided(source, [batch, channels, ...places, ...taps]);
}

/** The dimensions of `windowsOf` that lie within a window. */
export function tapDims({ length }: readonly Sliding[]): number[] {
  return dimsFrom(FIRST_SPATIAL + length, FIRST_SPATIAL + 2 * length);
}

/** For each tap of `windows` in row-major order, a view of the `rank` dimensions `[batch, channels, ...places]`. */
export function tapsOf(windows: Tensor, rank: number): Tensor[] {
  const axes = axesOf(windows);
  const taps = axes.splice(rank);
  const offsets = combinations(taps.map(([count, stride]) => dimsFrom(0, count).map((tap) => tap * stride)));
  return offsets.map((steps) => steps.reduce((a, b) => a + b)).map((skip) => strided(windows, axes, skip));
}

/** A value for each window, as a view that broadcasts over the tiles of `fromTiles`. */
export function perTile(source: Tensor): Tensor {
  const [batch, channels, ...places] = axesOf(source);
  return strided(source, [batch, channels, ...gathered(places, (place) => [place, UNIT])]);
}

/**
 * Makes a tensor of the input's shape in memory `order`, for windows that tile it. `compute` sees each spatial
 * dimension split into a place and a tap.
 */
export function fromTiles(
  [batch, channels]: readonly number[],
  slidings: readonly Sliding[],
  order: readonly number[],
  compute: (tiles: { shape: number[]; order: number[] }) => Tensor,
): Tensor {
  const tiles = compute({
    shape: [batch, channels, ...gathered(slidings, ({ output, kernel }) => [output, kernel])],
    order: gathered(order, (dim) =>
      dim < FIRST_SPATIAL ? [dim] : [2 * dim - FIRST_SPATIAL, 2 * dim - FIRST_SPATIAL + 1],
    ),
  });
  const shape = [batch, channels, ...slidings.map(({ input }) => input)];
  return relabelled(tiles, shape, denseStrides(shape, order));
}
