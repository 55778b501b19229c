import { concat, dimsFrom, int, Operand, product, range, type Size, scalar, Value } from "../graph/value.ts";
import { filled } from "./creation.ts";
import { numeric, type Rows } from "./row.ts";
import { FAR, flipped } from "./shapes.ts";

type Range = readonly [start?: Size | null, end?: Size | null, step?: number | null];
type Selector = Size | Range | null | ":" | "..." | "newaxis";

interface Lookup {
  readonly dim: number;
  readonly index: Operand;
}

export const INDEXING: Rows = {
  index,
  embedding: (ids: Value, table: Value) => table.gather(int(ids), 0),
  embeddingBag,
  unfold,
  select: (x: Value, dim: number, position: Size) => x.gather(int(position), dim),
  indexSelect: (x: Value, dim: number, positions: Value) => x.gather(int(positions).reshape([-1]), dim),
  slice: (x: Value, dim: number, start: Size | null, end: Size | null, step: number | null) =>
    sliced(x, dim, [start, end, step]),
  narrow(x: Operand, dim: number, start: Size, length: Size) {
    const fromEnd = int(x.size(dim)).add(start);
    const first = start instanceof Value ? fromEnd.where(start.op("Less", 0), start) : start < 0 ? fromEnd : int(start);
    const part = x.slice(+dim, first, first.add(length));
    // Past the end, `Slice` gives less, so the shape is what fails as Kindling does.
    const isFixed = [start, length, x.size(dim)].every((size) => typeof size === "number");
    return isFixed ? part : part.reshape(x.shape.with(x.axis(dim), length));
  },
  gather: (x: Value, dim: number, positions: Value) => x.op("GatherElements", int(positions), { axis: dim }),
  takeAlongDim(x: Operand, positions: Operand, { dim }: { dim: number | null }) {
    if (dim === null) return x.reshape([-1]).gather(int(positions).reshape([-1]), 0);
    const spread = (y: Value, { shape }: Operand): Value => y.op("Expand", shape.with(x.axis(dim), 1));
    return spread(x, positions).op("GatherElements", spread(int(positions), x), { axis: dim });
  },
  oneHot: (labels: Value, { numClasses }: { numClasses: Size }) =>
    int(labels).unsqueeze(-1).op("Equal", range(numClasses)),
  scatter: (x: Operand, dim: number, positions: Operand, src: Size) => scatter(x, dim, positions, src, "none"),
  scatterAdd: (x: Operand, dim: number, positions: Operand, src: Size) => scatter(x, dim, positions, src, "add"),
  indexAdd: (x: Operand, dim: number, positions: Value, src: Operand, { alpha }: { alpha: Size }) =>
    numeric(x).op("ScatterElements", along(int(positions), src, dim), numeric(src).mul(alpha), {
      axis: dim,
      reduction: "add",
    }),
  sliceScatter(
    x: Operand,
    src: Operand,
    { dim, start, end, step }: { dim: number; start: Size | null; end: Size | null; step: number },
  ) {
    const positions = sliced(range(x.size(dim)), 0, [start, end, step]);
    return x.op("ScatterElements", along(positions, src, dim), src, { axis: dim });
  },
};

export function unfold(x: Operand, dim: number, size: Size, step: Size): Operand {
  const [axis, count] = [x.axis(dim), int(x.size(dim)).sub(size).div(step).add(1)];
  const windows = x.gather(range(count).mul(step).unsqueeze(1).add(range(size)), axis);
  const order = [...dimsFrom(0, x.ndim + 1).toSpliced(axis + 1, 1), axis + 1];
  return new Operand(windows.permute(order), [...x.shape.with(axis, count), size]);
}

function sliced(x: Value, axis: number, [start, end, given]: Range): Value {
  const step = given ?? 1;
  if (step > 0) return x.slice(+axis, start ?? 0, end ?? FAR, step);
  // Going backwards, ONNX takes the first element for a start that lies before it.
  const mirrored = (position: Size | null | undefined, open: number): Size =>
    position == null ? open : int(-1).sub(position);
  return flipped(x, axis).slice(+axis, mirrored(start, 0), mirrored(end, FAR), -step);
}

/** A vector along one dimension, repeated over the shape of `like`. */
function along(positions: Value, like: Operand, dim: number): Value {
  return positions
    .reshape(like.shape.map((size, axis) => (axis === like.axis(dim) ? size : 1)))
    .op("Expand", like.shape);
}

function scatter(x: Operand, axis: number, positions: Operand, src: Size, reduction: string): Value {
  const { shape } = positions;
  const values =
    src instanceof Operand
      ? src.op(
          "Slice",
          shape.map(() => 0),
          shape,
        )
      : scalar(src, x.type).op("Expand", shape);
  return numeric(x).op("ScatterElements", int(positions), numeric(values), { axis, reduction });
}

function embeddingBag(
  ids: Operand,
  table: Operand,
  offsets: Operand | null,
  scales: Value | null,
  { mode, includeLastOffset, paddingIdx }: { mode: string; includeLastOffset: boolean; paddingIdx: number | null },
): Value {
  const [rows, length] = [int(ids).reshape([-1]), product(ids.shape)];
  const count = offsets ? int(offsets.size(0)).sub(Number(includeLastOffset)) : int(ids.size(0));
  const zeros = (...shape: Size[]): Value => filled(shape, 0);
  const added = (base: Value, at: Value, terms: Value): Value =>
    base.op("ScatterElements", at, terms, { reduction: "add" });
  // An index is in the last bag that has started by then, and padding in a spare one after the last.
  const opened = offsets && int(added(zeros(length.add(1)), int(offsets), filled(offsets.shape, 1)));
  const bags = opened?.op("CumSum", 0).slice(0, 0, length).sub(1) ?? range(length).div(ids.size(1));
  const owners =
    paddingIdx === null
      ? bags
      : count.where(rows.op("Equal", (paddingIdx < 0 ? +table.size(0) : 0) + paddingIdx), bags);
  const [at, shape] = [owners.unsqueeze(1).op("Expand", [length, table.size(1)]), [count.add(1), table.size(1)]];
  const vectors = table.gather(rows, 0).mul(scales?.reshape([-1, 1]) ?? 1);
  const sizes = added(zeros(count.add(1)), owners, filled([length], 1)).unsqueeze(1);
  const largest = filled(shape, -Infinity).op("ScatterElements", at, vectors, { reduction: "max" });
  const sums = added(zeros(...shape), at, vectors);
  const result =
    mode === "max" ? largest.where(sizes.op("Greater", 0), 0) : sums.div(mode === "mean" ? sizes.max(1) : 1);
  return result.slice(0, 0, count);
}

function index(x: Operand, selectors: readonly Selector[]): Value {
  const named = selectors.filter((selector) => selector !== "..." && selector !== "newaxis").length;
  const lookups: Lookup[] = [];
  let [y, dim, rank]: [Value, number, number] = [x, 0, x.ndim];
  for (const selector of selectors) {
    if (selector instanceof Operand) lookups.push({ dim: dim++, index: selector });
    else if (typeof selector === "number" || selector instanceof Value)
      [y, rank] = [y.gather(int(selector), dim), rank - 1];
    else if (selector === "newaxis") [y, rank] = [y.unsqueeze(dim++), rank + 1];
    else if (selector && typeof selector === "object") y = sliced(y, dim++, selector);
    else dim += selector === "..." ? x.ndim - named : 1;
  }
  if (lookups.length === 0) return y;
  return lookups.length === 1 ? y.gather(lookups[0].index, lookups[0].dim) : lookUp(y, rank, lookups);
}

/** The indices' dimensions stay where they were if nothing lies between them, and otherwise go first. */
function lookUp(x: Value, rank: number, lookups: readonly Lookup[]): Value {
  const dims = lookups.map(({ dim }) => dim);
  const others = dimsFrom(0, rank).filter((dim) => !dims.includes(dim));
  const broadcast = lookups.reduce((sum, { index }) => sum.add(index), int(0)).op("Shape");
  const coordinates = concat(
    lookups.map(({ index }) => index.op("Expand", broadcast).unsqueeze(-1)),
    -1,
  );
  const found = x.permute([...dims, ...others]).op("GatherND", coordinates);
  const places = lookups.flatMap(({ dim, index }) =>
    index.ndim > 0 ? others.filter((other) => other < dim).length : [],
  );
  const place = places[0] === places.at(-1) ? (places[0] ?? 0) : 0;
  const added = Math.max(...lookups.map(({ index }) => index.ndim));
  return found.permute(dimsFrom(added, added + others.length).toSpliced(place, 0, ...dimsFrom(0, added)));
}
