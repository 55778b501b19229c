import type { Affine, ContractKernel } from "@kindling/graph";
import type { Target } from "../../codegen/target.ts";
import { tilingOf } from "../contract/tiling.ts";
import type { Targets } from "../partition-kernel.ts";
import { convolveInTiles } from "./forward.ts";
import {
  BATCH,
  HEIGHT,
  INPUTS,
  OUTPUTS,
  TAP_COLUMN,
  TAP_ROW,
  TILES_PER_PASS,
  type Tiled,
  tilesOf,
  WIDTH,
} from "./tiles.ts";
import { weightGradientInTiles } from "./weight-gradient.ts";

// Winograd's F(2 × 2, 3 × 3). Larger tiles would save more, but round ten times worse.

/**
 * For one transformed element: to write and read it back, if it is of an image, of an image that is summed over, or of
 * the weights; and to pack it.
 */
const CYCLES = { image: 0.75, summed: 1.5, weight: 0.9, packed: 0.4 };

/** Whether it is a pass of a 3 by 3 convolution that this makes faster, which depends on shapes and tier alone. */
export function suitsWinograd(given: ContractKernel, target: Target): boolean {
  const kernel = !given.parts && !given.bfloat16 && !given.left.format && !given.right.format && inOrder(given);
  if (!kernel) return false;
  const { sizes, left, right } = kernel;
  const isGradient = kernel.reduced[HEIGHT];
  const slides = (place: number, tap: number): boolean => sizes[tap] === 3 && left.strides[place] === left.strides[tap];
  const stillOnRight = isGradient ? [TAP_ROW, TAP_COLUMN, INPUTS] : [BATCH, HEIGHT, WIDTH];
  if (!slides(HEIGHT, TAP_ROW) || !slides(WIDTH, TAP_COLUMN) || left.strides[OUTPUTS] !== 0) return false;
  if (left.strides[INPUTS] !== 1 || stillOnRight.some((axis) => right.strides[axis] !== 0)) return false;

  const [batch, height, width, outputs, , , inputs] = sizes;
  const weights = inputs * outputs;
  const rate = tilingOf(target).multiplyAddsPerCycle * 0.75;
  const tiles = tilesOf(kernel);
  const direct = 9 * weights * ((batch * height * width) / rate + CYCLES.packed);
  const perTile = weights / rate + (inputs + outputs) * (isGradient ? CYCLES.summed : CYCLES.image);
  const perWeight = CYCLES.weight + CYCLES.packed * Math.ceil(tiles / TILES_PER_PASS);
  return 16 * (tiles * perTile + weights * perWeight) < 0.9 * direct;
}

/** For a contraction that suits it. */
export function winograd(given: ContractKernel, targets: Targets): Tiled {
  const kernel = inOrder(given) as ContractKernel;
  return (kernel.reduced[HEIGHT] ? weightGradientInTiles : convolveInTiles)(kernel, targets);
}

/** A new axis takes `step` steps along the old axis `from`. Without one it has a size of 1. */
type Axis = readonly [from: number | undefined, size?: number, step?: number];

/** The kernel over a convolution's axes, if it has as many as a pass of one. Its strides then say whether it is. */
function inOrder(kernel: ContractKernel): ContractKernel | undefined {
  const { sizes, reduced, left } = kernel;
  const [kept, last] = [reduced.indexOf(true), sizes.length - 1];
  const depth = sizes.length - kept;
  if (kept < 3 || kept > 4 || depth < 2 || depth > 3) return undefined;
  if (left.strides[last] === 1) {
    const [batch, others] = [kept === 4 ? 0 : undefined, [5, 4, 3, 2, 1, 0].map((back): Axis => [last - back])];
    return depth === 3 ? overAxes(kernel, [[batch], ...others]) : undefined;
  }
  // A weight's gradient sums over the batch and the height in either order, and may have a row of taps as one axis.
  const [batch, height] =
    depth === 2 ? [undefined, kept] : left.strides[kept] === left.strides[0] ? [kept + 1, kept] : [kept, kept + 1];
  const inputs = sizes[1] / 3;
  const row: Axis[] =
    kept === 4
      ? [[1], [2]]
      : [
          [1, 3, inputs],
          [1, inputs],
        ];
  return Number.isInteger(inputs) ? overAxes(kernel, [[batch], [height], [last], [kept - 1], [0], ...row]) : undefined;
}

function overAxes(kernel: ContractKernel, axes: readonly Axis[]): ContractKernel {
  const move = <A extends Affine>(affine: A): A => ({
    ...affine,
    strides: axes.map(([from, , step = 1]) => (from === undefined ? 0 : step * affine.strides[from])),
  });
  const { sizes, reduced, left, right, loads, stores, indices } = kernel;
  return {
    ...kernel,
    sizes: axes.map(([from, size]) => size ?? (from === undefined ? 1 : sizes[from])),
    reduced: axes.map(([from]) => from !== undefined && reduced[from]),
    left: move(left),
    right: move(right),
    loads: loads.map(move),
    stores: stores.map(move),
    indices: indices.map(move),
  };
}
