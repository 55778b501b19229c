import type { FunctionBuilder } from "../builder/function.ts";
import { type Int, type IntLike, int } from "../builder/int.ts";

/** The coordinates of a row-major position. */
export function coordinatesOf(fn: FunctionBuilder, position: Int, sizes: readonly Int[]): Int[] {
  const coordinates: Int[] = [];
  let rest = position;
  for (let axis = sizes.length - 1; axis >= 0; axis--) {
    const quotient = axis === 0 ? undefined : fn.let(rest.div(sizes[axis]));
    coordinates[axis] = fn.let(quotient ? rest.sub(quotient.mul(sizes[axis])) : rest);
    rest = quotient ?? rest;
  }
  return coordinates;
}

/** The `index`-th span of `length` in `total`; the last may be shorter. */
export function spanOf(fn: FunctionBuilder, index: Int, length: Int, total: Int): { start: Int; end: Int; count: Int } {
  const start = fn.let(index.mul(length));
  const count = fn.let(total.sub(start).min(length));
  return { start, end: fn.let(start.add(count)), count };
}

/** `base + Σ coordinates * strides`. */
export function offsetBy(base: Int, coordinates: readonly Int[], strides: readonly Int[]): Int {
  return coordinates.reduce((sum, coordinate, axis) => sum.add(coordinate.mul(strides[axis])), base);
}

/**
 * Visits `count` consecutive points of a row-major space with one loop for each axis, so that only the first point
 * needs divisions. `enter` wraps each loop's body, and is where work that the inner axes do not change belongs.
 */
export function forEachPoint(
  fn: FunctionBuilder,
  { sizes, start, count }: { sizes: readonly Int[]; start: Int; count: IntLike },
  enter: (axis: number, coordinate: Int, inner: () => void) => void,
  body: () => void,
): void {
  const coordinates = coordinatesOf(fn, start, sizes).map((coordinate) => fn.variable(coordinate));
  const remaining = fn.variable(int(count));
  fn.block((exitIf) => {
    const loopOver = (axis: number): void => {
      if (axis === sizes.length) {
        body();
        remaining.set(remaining.sub(1));
        exitIf(remaining.eq(0));
        return;
      }
      const coordinate = coordinates[axis];
      fn.repeat(() => {
        enter(axis, coordinate, () => loopOver(axis + 1));
        coordinate.set(coordinate.add(1));
        return coordinate.lt(sizes[axis]);
      });
      coordinate.set(int(0));
    };
    loopOver(0);
  });
}
