import { concat, dimsFrom, int, Operand, product, range, type Size, scalar, type Value } from "../graph/value.ts";
import { common, listOf, numeric, type Row, type Rows } from "./row.ts";

type Shape = readonly Size[];
type Dims = number | readonly number[];

interface Along {
  readonly dim: number;
}

/** As an end of a slice, it is past any size. */
export const FAR = 2 ** 31 - 1;

// ONNX broadcasts both ways, so a 1 keeps a size.
const expand = (x: Value, sizes: Shape): Value =>
  x.op(
    "Expand",
    sizes.map((size) => (size === -1 ? 1 : size)),
  );
const triangle =
  (upper: boolean): Row =>
  (x: Value, { diagonal }: { diagonal: Size }) =>
    numeric(x).op("Trilu", int(diagonal), { upper });

export const SHAPES: Rows = {
  reshape: (x: Value, shape: Shape) => x.reshape(shape),
  flatten(x: Operand, { startDim, endDim }: Record<string, number>) {
    const [first, end] = [Math.max(x.axis(startDim), 0), x.axis(endDim) + 1];
    return x.reshape(x.shape.toSpliced(first, end - first, product(x.shape.slice(first, end))));
  },
  unflatten(x: Operand, dim: number, sizes: Shape) {
    const open = int(x.size(dim)).div(product(sizes.filter((size) => size !== -1)));
    return x.reshape(x.shape.toSpliced(x.axis(dim), 1, ...sizes.map((size) => (size === -1 ? open : size))));
  },
  squeeze(x: Operand, { dim }: { dim: Dims | null }) {
    const axes = dim === null ? dimsFrom(0, x.ndim) : listOf(dim).map((each) => x.axis(each));
    return x.squeeze(...axes.filter((axis) => x.shape[axis] === 1));
  },
  unsqueeze: (x: Value, dim: number) => x.unsqueeze(+dim),
  permute: (x: Operand, dims: readonly number[]) => x.permute(dims.map((dim) => x.axis(dim))),
  transpose: swapped,
  t: (x: Operand) => swapped(x, 0, -1),
  movedim: (x: Operand, source: Dims, destination: Dims) => moved(x, listOf(source), listOf(destination)),
  flip: (x: Value, dims: Dims) => listOf(dims).reduce(flipped, x),
  expand,
  broadcastTo: expand,
  expandAs: (x: Value, other: Operand) => expand(x, other.shape),
  repeat: (x: Operand, repeats: Shape) => x.unsqueeze(...dimsFrom(0, repeats.length - x.ndim)).op("Tile", repeats),
  repeatInterleave(x: Operand, repeats: Size | Operand, { dim, outputSize }: { dim: number | null; outputSize: Size }) {
    const [source, axis, size] = dim === null ? [x.reshape([-1]), 0, product(x.shape)] : [x, dim, int(x.size(dim))];
    if (!(repeats instanceof Operand)) return source.gather(range(size.mul(repeats)).div(repeats), axis);
    const ends = int(repeats).op("Expand", [size]).op("CumSum", 0);
    const hasEnded = range(outputSize).unsqueeze(1).op("GreaterOrEqual", ends);
    return source.gather(int(hasEnded).op("ReduceSum", [1], { keepdims: 0 }), axis);
  },
  roll(x: Operand, shifts: Size | Shape, { dims }: { dims: Dims | null }) {
    const [amounts, axes] = [listOf(shifts), listOf(dims ?? [])];
    const rolled = (y: Value, axis: number, size: Size, by: Size): Value =>
      y.gather(range(size).sub(by).op("Mod", size), axis);
    if (axes.length === 0) return rolled(x.reshape([-1]), 0, product(x.shape), amounts[0]).reshape(x.shape);
    return axes.reduce<Value>((y, axis, i) => rolled(y, axis, x.size(axis), amounts[i]), x);
  },
  cat(parts: readonly Operand[], { dim }: Along) {
    const rank = Math.max(...parts.map(({ ndim }) => ndim));
    // One of shape [0] fits any others.
    return concat(
      alike(parts).filter((_, i) => parts[i].ndim === rank),
      dim,
    );
  },
  stack: (parts: readonly Operand[], { dim }: Along) =>
    concat(
      alike(parts).map((part) => part.unsqueeze(+dim)),
      dim,
    ),
  split: (x: Operand, sections: Size | Shape, { dim }: Along, count: number) => cut(x, dim, sections, count),
  chunk: (x: Operand, chunks: Size, { dim }: Along, count: number) =>
    cut(x, dim, int(x.size(dim)).add(chunks).sub(1).div(chunks), count),
  unbind: (x: Value, { dim }: Along, count: number) => dimsFrom(0, count).map((at) => x.gather(int(at), dim)),
  tril: triangle(false),
  triu: triangle(true),
  diagonal: (x: Operand, { offset, dim1, dim2 }: Record<string, number>) => diagonalOf(x, offset, dim1, dim2),
  diag(x: Operand, { diagonal }: { diagonal: number }) {
    if (x.ndim === 2) return diagonalOf(x, diagonal, 0, 1);
    const [above, below, places] = [Math.max(diagonal, 0), Math.max(-diagonal, 0), range(x.size(0))];
    const square = numeric(x).where(places.unsqueeze(1).op("Equal", places), 0);
    return square.op("Pad", [below, above, above, below]);
  },
  pad,
};

export function swapped(x: Operand, dim0: number, dim1: number): Value {
  const [a, b] = [x.axis(dim0), x.axis(dim1)];
  return x.permute(dimsFrom(0, x.ndim).map((dim) => (dim === a ? b : dim === b ? a : dim)));
}

export function flipped(x: Value, axis: number): Value {
  return x.slice(+axis, -1, -FAR, -1);
}

export function moved(x: Operand, source: readonly number[], destination: readonly number[]): Value {
  const [from, to] = [source, destination].map((dims) => dims.map((dim) => x.axis(dim)));
  const others = dimsFrom(0, x.ndim).filter((dim) => !from.includes(dim));
  return x.permute(dimsFrom(0, x.ndim).map((dim) => from[to.indexOf(dim)] ?? (others.shift() as number)));
}

function alike(parts: readonly Value[]): readonly Value[] {
  return parts.every(({ type }) => type === parts[0].type) ? parts : common(...parts);
}

/** Into the listed sizes, or into `count` parts of one size, of which the last may be shorter. */
function cut(x: Operand, axis: number, sections: Size | Shape, count: number): Value[] {
  const sizes = listOf(sections, count);
  if (!Array.isArray(sections)) sizes[count - 1] = int(x.size(axis)).sub(int(sizes[0]).mul(count - 1));
  return count === 1 ? [x] : x.ops("Split", count, sizes, { axis });
}

function diagonalOf(x: Operand, offset: Size, dim1: number, dim2: number): Value {
  const [rows, columns] = [int(x.size(dim1)), int(x.size(dim2))];
  const [row, column] = [int(0).sub(offset).max(0), int(offset).max(0)];
  const steps = range(rows.sub(row).min(columns.sub(column)));
  const others = x.shape.filter((_, dim) => dim !== x.axis(dim1) && dim !== x.axis(dim2));
  const flat = moved(x, [dim1, dim2], [-2, -1]).reshape([...others, rows.mul(columns)]);
  return flat.gather(steps.add(row).mul(columns).add(steps.add(column)), -1);
}

export function pad(x: Operand, pairs: Shape, { mode, value }: { mode: string; value: Size }): Value {
  const widths = (side: number): Value[] => x.shape.map((_, dim) => int(pairs[2 * (x.ndim - 1 - dim) + side] ?? 0));
  const growth = (sides: Value[]): Value[] => sides.map((width) => width.max(0));
  const [before, after] = [widths(0), widths(1)];
  const lengthOf = (y: Value, axis: number): Value => y.op("Shape").gather(int(axis), 0);
  const cropped = (whole: Value): Value =>
    before.reduce((y, _, axis) => {
      const [front, back] = [before[axis], after[axis]].map((width) => width.min(0));
      if (front.fixed === 0 && back.fixed === 0) return y;
      return y.slice(axis, int(0).sub(front), lengthOf(y, axis).add(back));
    }, whole);
  const pads = [...growth(before), ...growth(after)];
  if (mode === "constant") return cropped(numeric(x)).op("Pad", pads, numeric(scalar(value, x.type)));
  // A mirror also shows what the crop removes, while a circle closes over what it leaves.
  if (mode !== "circular") return cropped(numeric(x).op("Pad", pads, { mode: mode === "reflect" ? mode : "edge" }));
  return before.reduce((y, _, axis) => {
    const [front, back, size] = [pads[axis], pads[x.ndim + axis], lengthOf(y, axis)];
    if (front.fixed === 0 && back.fixed === 0) return y;
    return y.gather(range(size.add(front).add(back)).sub(front).op("Mod", size), axis);
  }, cropped(x));
}
