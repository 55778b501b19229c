import { type Expr, sizeOf } from "@kindling/graph";
import { differentiable } from "../../../autograd/differentiable.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { orderOf } from "../../../primitives/copy.ts";
import { along, coordinate, Formula, map, structural } from "../../../primitives/map.ts";
import { reduce } from "../../../primitives/reduce.ts";
import { axesOf, dimsFrom, inGroupsOf, strided, UNIT, withoutLast } from "../views.ts";
import { extentOf, padded } from "../windows/padded.ts";
import { FIRST_SPATIAL, isTiling, MAX_UNROLLED_TAPS, overlapOf, type Sliding } from "../windows/sliding.ts";
import { fromTiles, perTile, tapDims, tapsOf, windowsOf } from "../windows/window-views.ts";

/** Windows without dilation, and the memory order of the unpooled side. */
interface Windows {
  readonly slidings: readonly Sliding[];
  readonly order: readonly number[];
}

type LinearMap = (inputs: [Tensor], windows: Windows) => Tensor;

const total = new Formula((...terms: Expr[]): Expr => terms.reduce((a, b) => a.add(b)));

/** The value of the window `back` places before the last that starts by this position, if it holds the position. */
const ifCovering = new Formula((source: Expr, ...geometry: Expr[]): Expr => {
  const dims = inGroupsOf(6, geometry).map(([position, back, stride, kernel, last, step]) => {
    const place = position.div(stride).min(last).sub(back);
    return { covers: place.ge(0).and(position.lt(place.mul(stride).add(kernel))), offset: place.max(0).mul(step) };
  });
  const covers = dims.map((dim) => dim.covers).reduce((a, b) => a.and(b));
  return covers.select(source.gather(dims.map((dim) => dim.offset).reduce((a, b) => a.add(b))), 0);
});

/** The sum of each window. */
export const windowSum: LinearMap = differentiable<[Tensor], Windows>({
  name: "avgPool",
  forward: ([input], { slidings, order }) =>
    sumOfWindows(windowsOf(padded(input, slidings.map(extentOf), 0), slidings), order),
  backward: (grad, { attributes }) => [windowSpread([grad], attributes)],
});

/** The transpose of `windowSum`: each position sums the values of the windows that hold it. */
export const windowSpread: LinearMap = differentiable<[Tensor], Windows>({
  name: "avgPool",
  forward: ([values], { slidings, order }) =>
    slidings.every(isTiling)
      ? fromTiles(values.shape, slidings, order, (tiles) => map(total, [perTile(values)], tiles))
      : spreadOverlapping(values, { slidings, order }),
  backward: (grad, { attributes }) => [windowSum([grad], attributes)],
});

export function windowsOn(source: Tensor, slidings: readonly Sliding[]): Windows {
  return { slidings, order: orderOf(source) };
}

function spreadOverlapping(values: Tensor, { slidings, order }: Windows): Tensor {
  const overlaps = slidings.map(overlapOf);
  const backDims = tapDims(slidings);
  const shape = [...values.shape.slice(0, FIRST_SPATIAL), ...slidings.map(({ input }) => input), ...overlaps];
  const source = strided(values, [...axesOf(values), ...slidings.map(() => UNIT)]);
  const [first, ...steps] = along(source, dimsFrom(FIRST_SPATIAL, values.ndim));
  const geometry = slidings.flatMap(({ padding, stride, kernel, output }, i) => [
    coordinate(shape, FIRST_SPATIAL + i, 1, padding),
    coordinate(shape, backDims[i]),
    ...[stride, kernel, output - 1].map(structural),
    steps[i],
  ]);
  const terms = map(ifCovering, [first, ...geometry], { shape, order: order.toSpliced(-1, 0, ...backDims) });
  return sumOfWindows(terms, order);
}

/** Adds up `[batch, channels, ...places, ...taps]` over its taps. */
function sumOfWindows(windows: Tensor, order: readonly number[]): Tensor {
  const rank = order.length;
  if (sizeOf(windows.shape.slice(rank)) > MAX_UNROLLED_TAPS) {
    return withoutLast(reduce("sum", windows, dimsFrom(rank, windows.ndim)), windows.ndim - rank);
  }
  return map(total, tapsOf(windows, rank), { order });
}
