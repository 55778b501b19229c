import { denseStrides, type Expr, type Positions, type Shape, sizeOf } from "@kindling/graph";
import { isGradEnabled } from "../../../autograd/modes.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { filled, orderOf } from "../../../primitives/copy.ts";
import { along, coordinate, Formula, map, structural } from "../../../primitives/map.ts";
import { combinations, dimsFrom, gathered, inGroupsOf } from "../views.ts";
import { FIRST_SPATIAL, isTiling, MAX_UNROLLED_TAPS, overlapOf, type Sliding } from "../windows/sliding.ts";
import { fromTiles, perTile } from "../windows/window-views.ts";

const ifWinner = new Formula((grad: Expr, winner: Expr, position: Expr): Expr => winner.eq(position).select(grad, 0));

/** By the overlap along each dimension, whose product is at most `MAX_UNROLLED_TAPS`. */
const gatherFormulas = new Map<string, Formula>();

/** The gradient of max pooling: each position sums the gradients of the windows that it won. */
export function routeToWinners(grad: Tensor, winners: Tensor, slidings: readonly Sliding[]): Tensor {
  const shape = [...grad.shape.slice(0, FIRST_SPATIAL), ...slidings.map(({ input }) => input)];
  const overlaps = slidings.map(overlapOf);
  if (isGradEnabled() || sizeOf(overlaps) > MAX_UNROLLED_TAPS) return scattered(grad, winners, shape);
  const order = orderOf(winners);
  const steps = denseStrides(shape.slice(FIRST_SPATIAL));

  if (slidings.every(isTiling)) {
    const tileSteps = gathered(slidings, ({ kernel }, i) => [kernel * steps[i], steps[i]]);
    return fromTiles(shape, slidings, order, (tiles) =>
      map(ifWinner, [perTile(grad), perTile(winners), spatialPositions(tiles.shape, tileSteps)], tiles),
    );
  }

  const dims = dimsFrom(FIRST_SPATIAL, shape.length);
  const [firstGrad, ...gradStrides] = along(grad, dims);
  const [firstWinner, ...winnerStrides] = along(winners, dims);
  const geometry = gathered(slidings, ({ padding, stride, output }, i) => [
    coordinate(shape, dims[i], 1, padding),
    structural(stride),
    structural(output - 1),
    gradStrides[i],
    winnerStrides[i],
  ]);
  const operands = [firstGrad, firstWinner, spatialPositions(shape, steps), ...geometry];
  return map(gatherFormula(overlaps), operands, { shape, order });
}

function spatialPositions(shape: Shape, strides: readonly number[]): Positions {
  return { shape: shape.slice(FIRST_SPATIAL), strides, offset: 0 };
}

function gatherFormula(overlaps: readonly number[]): Formula {
  const key = overlaps.join();
  const formula = gatherFormulas.get(key) ?? new Formula((...args) => sumOfWins(overlaps, args));
  gatherFormulas.set(key, formula);
  return formula;
}

/** Looks at the last window that starts at or before this position, and at those before it that may reach it. */
function sumOfWins(overlaps: readonly number[], [grad, winner, position, ...geometry]: Expr[]): Expr {
  const candidates = inGroupsOf(5, geometry).map(([paddedPosition, stride, last, gradStride, winnerStride], i) => {
    const latest = paddedPosition.div(stride).min(last);
    return dimsFrom(0, overlaps[i]).map((back) => {
      const place = latest.sub(back).max(0);
      return { exists: latest.ge(back), gradAt: place.mul(gradStride), winnerAt: place.mul(winnerStride) };
    });
  });
  const terms = combinations(candidates).map((window) => {
    const { exists, gradAt, winnerAt } = window.reduce((a, b) => ({
      exists: a.exists.and(b.exists),
      gradAt: a.gradAt.add(b.gradAt),
      winnerAt: a.winnerAt.add(b.winnerAt),
    }));
    return exists.and(winner.gather(winnerAt).eq(position)).select(grad.gather(gradAt), 0);
  });
  return terms.reduce((a, b) => a.add(b));
}

/** Differentiable, and its cost does not grow with the overlap. */
function scattered(grad: Tensor, winners: Tensor, shape: Shape): Tensor {
  const zeros = filled([shape[0], shape[1], sizeOf(shape.slice(FIRST_SPATIAL))], 0, "float32", grad.device);
  const flat = { startDim: FIRST_SPATIAL };
  return zeros.scatterAdd(FIRST_SPATIAL, winners.flatten(flat), grad.flatten(flat)).reshape(shape);
}
