import { denseStrides, type Layout, type Shape, sizeOf } from "@kindling/graph";

/** The strides that show the same elements, in the same order, in another shape; null if there are none. */
export function reshapedStrides(from: Layout, shape: Shape): number[] | null {
  if (sizeOf(shape) === 0) return denseStrides(shape);
  const strides = shape.slice();
  // Each new dimension takes its share of a run: old dimensions that one stride can walk.
  let next = from.shape.length - 1;
  let run = 1;
  let stride = 1;
  for (let dim = shape.length - 1; dim >= 0; dim--) {
    for (; run % shape[dim] !== 0; next--) {
      if (from.shape[next] === 1) continue;
      if (run === 1) stride = from.strides[next];
      else if (from.strides[next] !== stride * run) return null;
      run *= from.shape[next];
    }
    strides[dim] = stride;
    stride *= shape[dim];
    run /= shape[dim];
  }
  return strides;
}

export function permutedLayout({ shape, strides, offset }: Layout, dims: readonly number[]): Layout {
  return { shape: dims.map((dim) => shape[dim]), strides: dims.map((dim) => strides[dim]), offset };
}

export function flippedLayout({ shape, strides, offset }: Layout, dims: readonly number[]): Layout {
  if (sizeOf(shape) <= 1) return { shape, strides, offset };
  return {
    shape,
    strides: strides.map((stride, dim) => (dims.includes(dim) ? 0 - stride : stride)),
    offset: dims.reduce((sum, dim) => sum + (shape[dim] - 1) * strides[dim], offset),
  };
}

/** Picks elements, each at most once, from any layout of one shape. It must hold no tensor. */
export type Region = (whole: Layout) => Layout;

export function spanRegion(dim: number, start: number, length: number, step = 1): Region {
  return ({ shape, strides, offset }: Layout): Layout => ({
    shape: shape.with(dim, length),
    strides: step === 1 || length <= 1 ? strides : strides.with(dim, strides[dim] * step),
    offset: length === 0 ? offset : offset + start * strides[dim],
  });
}

/** Spans of the given lengths, one after the other. */
export function consecutiveRegions(dim: number, lengths: readonly number[]): Region[] {
  let end = 0;
  return lengths.map((length) => {
    end += length;
    return spanRegion(dim, end - length, length);
  });
}

/** One position along `dim`, which disappears. */
export function positionRegion(dim: number, position: number): Region {
  return ({ shape, strides, offset }: Layout): Layout => ({
    shape: shape.toSpliced(dim, 1),
    strides: strides.toSpliced(dim, 1),
    offset: offset + position * strides[dim],
  });
}

/** A new dimension of size 1. */
export function newDimRegion(dim: number): Region {
  return ({ shape, strides, offset }: Layout): Layout => ({
    shape: shape.toSpliced(dim, 0, 1),
    strides: strides.toSpliced(dim, 0, 0),
    offset,
  });
}

/** A box of the given shape, by default in the first corner. */
export function boxRegion(shape: Shape, starts: readonly number[] = []): Region {
  return ({ strides, offset }: Layout): Layout => ({
    shape,
    strides,
    offset: starts.reduce((sum, start, dim) => sum + start * strides[dim], offset),
  });
}

/** Replaces two dimensions with their diagonal, which comes last. A positive `above` moves it along `columns`. */
export function diagonalRegion(rows: number, columns: number, above: number): Region {
  const [firstRow, firstColumn] = [Math.max(-above, 0), Math.max(above, 0)];
  const isOther = (_: number, dim: number): boolean => dim !== rows && dim !== columns;
  return ({ shape, strides, offset }: Layout): Layout => {
    const length = Math.max(0, Math.min(shape[rows] - firstRow, shape[columns] - firstColumn));
    return {
      shape: [...shape.filter(isOther), length],
      strides: [...strides.filter(isOther), strides[rows] + strides[columns]],
      offset: length === 0 ? offset : offset + firstRow * strides[rows] + firstColumn * strides[columns],
    };
  };
}

/** Each region picks from what the one before it picked. */
export function nestedRegion(regions: readonly Region[]): Region {
  return (whole: Layout): Layout => regions.reduce((layout, region) => region(layout), whole);
}
