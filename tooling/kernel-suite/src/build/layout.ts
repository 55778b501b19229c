import type { Affine, Space } from "@kindling/graph";

export function product(sizes: readonly number[]): number {
  return sizes.reduce((count, size) => count * size, 1);
}

/** The strides of a dense array that has only the axes in `order`, outermost first. */
export function denseStrides(sizes: readonly number[], order: readonly number[] = [...sizes.keys()]): number[] {
  const strides = sizes.map(() => 0);
  for (const [i, axis] of order.entries()) strides[axis] = product(order.slice(i + 1).map((inner) => sizes[inner]));
  return strides;
}

/**
 * Drops axes of size 1 and merges neighbours that every affine walks as one, as the IR promises. `rewrite` converts
 * an affine to the new axes.
 */
export function mergeAxes(
  { sizes, reduced }: Space,
  affines: readonly Affine[],
): Space & { rewrite<A extends Affine>(affine: A): A } {
  const reducesNothing = sizes.every((size, axis) => size === 1 || !reduced[axis]);
  const keptAnyway = reducesNothing ? reduced.lastIndexOf(true) : -1;
  const axes = [...sizes.keys()].filter((axis) => sizes[axis] > 1 || axis === keptAnyway);
  const runs: { innermost: number; size: number }[] = [];
  for (const axis of axes.length > 0 ? axes : [0]) {
    const last = runs.at(-1);
    const continues =
      last !== undefined &&
      reduced[last.innermost] === reduced[axis] &&
      affines.every(({ strides }) => strides[last.innermost] === strides[axis] * sizes[axis]);
    if (continues) runs[runs.length - 1] = { innermost: axis, size: last.size * sizes[axis] };
    else runs.push({ innermost: axis, size: sizes[axis] });
  }
  return {
    sizes: runs.map(({ size }) => size),
    reduced: runs.map(({ innermost }) => reduced[innermost]),
    rewrite: (affine) => ({ ...affine, strides: runs.map(({ innermost }) => affine.strides[innermost]) }),
  };
}
