import { type Expr, sizeOf } from "@kindling/graph";
import { differentiable } from "../../../autograd/differentiable.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { orderOf } from "../../../primitives/copy.ts";
import { Formula, linearIndex, map } from "../../../primitives/map.ts";
import { reduce } from "../../../primitives/reduce.ts";
import { withoutLast } from "../views.ts";
import { extentOf, padded } from "../windows/padded.ts";
import { FIRST_SPATIAL, MAX_UNROLLED_TAPS, type Sliding } from "../windows/sliding.ts";
import { tapDims, tapsOf, windowsOf } from "../windows/window-views.ts";
import { routeToWinners } from "./route-to-winners.ts";

const IN_PADDING = -1;
const NO_CLAIM = 2 ** 31 - 1;

/** As in PyTorch, the first of equal values wins, and the last NaN. */
function beats(value: Expr, best: Expr): Expr {
  return value.gt(best).or(value.isNan());
}

const identity = new Formula((x: Expr): Expr => x);

const largest = new Formula(
  (...values: Expr[]): Expr => values.reduce((best, value) => beats(value, best).select(value, best)),
);

const positionOfLargest = new Formula((...args: Expr[]): Expr => {
  const [values, positions] = [args.slice(0, args.length / 2), args.slice(args.length / 2)];
  let [best, winner] = [values[0], positions[0]];
  for (let tap = 1; tap < values.length; tap++) {
    const wins = beats(values[tap], best);
    best = wins.select(values[tap], best);
    winner = wins.or(winner.eq(IN_PADDING)).select(positions[tap], winner);
  }
  return winner;
});

/** The smallest claim wins. A NaN claims the complement of its position, which is negative. */
const claim = new Formula((value: Expr, max: Expr, position: Expr): Expr => {
  const isLargest = value.eq(max).and(position.ne(IN_PADDING));
  return value.isNan().select(position.not(), isLargest.select(position, NO_CLAIM));
});
const claimedPosition = new Formula((smallest: Expr): Expr => smallest.max(smallest.not()));

/** The largest value of each window, and its row-major position among the spatial dimensions. */
export const windowMax = differentiable<[Tensor], readonly Sliding[], [Tensor, Tensor]>({
  name: "maxPool",
  forward: ([input], slidings, { save }) => {
    const extents = slidings.map(extentOf);
    const grid = [1, 1, ...input.shape.slice(FIRST_SPATIAL)];
    const positions = padded(map(identity, [linearIndex(grid)], { device: input.device }), extents, IN_PADDING);
    const isSmall = sizeOf(slidings.map(({ kernel }) => kernel)) <= MAX_UNROLLED_TAPS;
    const [max, winners] = (isSmall ? unrolled : looped)(padded(input, extents, -Infinity), positions, slidings);
    save(winners);
    return [max, winners];
  },
  backward: ([grad], { saved: [winners], attributes }) => [routeToWinners(grad, winners, attributes)],
});

function unrolled(values: Tensor, positions: Tensor, slidings: readonly Sliding[]): [Tensor, Tensor] {
  const taps = tapsOf(windowsOf(values, slidings), values.ndim);
  const order = orderOf(values);
  const tapPositions = tapsOf(windowsOf(positions, slidings), values.ndim);
  return [map(largest, taps, { order }), map(positionOfLargest, [...taps, ...tapPositions], { order })];
}

function looped(values: Tensor, positions: Tensor, slidings: readonly Sliding[]): [Tensor, Tensor] {
  const windows = windowsOf(values, slidings);
  const dims = tapDims(slidings);
  const max = reduce("max", windows, dims);
  const smallest = reduce("min", map(claim, [windows, max, windowsOf(positions, slidings)]), dims);
  return [withoutLast(max, dims.length), withoutLast(map(claimedPosition, [smallest]), dims.length)];
}
