import { dimsFrom, float, int, type Operand, product, type Size, Value } from "../graph/value.ts";
import { listOf, numeric, type Row, type Rows } from "./row.ts";

interface Over {
  readonly dim: number | readonly number[] | null;
  readonly keepdim: boolean;
}

const reduction =
  (op: string): Row =>
  (x: Operand, over: Over) =>
    reduce(op, numeric(x), axesOf(x, over), over.keepdim);
const verdict =
  (op: string): Row =>
  (x: Operand, over: Over) => {
    if (listOf(over.dim).length === 0) return x;
    // Over no elements, the largest is the lowest number and the least is the highest.
    return reduce(op, float(x.cast("bool")), axesOf(x, over), over.keepdim).op("Greater", 0);
  };
const extreme =
  (name: "Max" | "Min"): Row =>
  (x: Operand, over: Over) => {
    const values = reduce(`Reduce${name}`, numeric(x), axesOf(x, over), over.keepdim);
    return over.dim === null ? values : [values, position(`Arg${name}`, x, over)];
  };

export const REDUCTIONS: Rows = {
  sum: reduction("ReduceSum"),
  mean: reduction("ReduceMean"),
  prod: reduction("ReduceProd"),
  amax: reduction("ReduceMax"),
  amin: reduction("ReduceMin"),
  any: verdict("ReduceMax"),
  all: verdict("ReduceMin"),
  max: extreme("Max"),
  min: extreme("Min"),
  argmax: (x: Operand, over: Over) => position("ArgMax", x, over),
  argmin: (x: Operand, over: Over) => position("ArgMin", x, over),
  logsumexp: (x: Operand, dim: Over["dim"], { keepdim }: Over) =>
    reduce("ReduceLogSumExp", float(x), axesOf(x, { dim }), keepdim),
  var: variance,
  std: (x: Operand, options: Over & { correction: Size }) => variance(x, options).op("Sqrt"),
  vectorNorm(x: Operand, { ord, ...over }: Over & { ord: number }) {
    const across = (op: string, terms: Value): Value => reduce(op, terms, axesOf(x, over), over.keepdim);
    if (ord === 1 || ord === 2) return across(`ReduceL${ord}`, x);
    if (ord === 0) return across("ReduceSum", float(x.cast("bool")));
    if (Math.abs(ord) === Infinity) return across(ord > 0 ? "ReduceMax" : "ReduceMin", x.op("Abs"));
    return across("ReduceSum", x.op("Abs").op("Pow", ord)).op("Pow", 1 / ord);
  },
  cumsum: (x: Operand, dim: number) => numeric(x).op("CumSum", int(dim)),
  topk: (x: Operand, k: Size, { dim, largest }: { dim: number; largest: boolean }) => best(x, k, dim, largest),
  sort: (x: Operand, { dim, descending }: Sorting) => best(x, x.size(dim), dim, descending),
  argsort: (x: Operand, { dim, descending }: Sorting) => best(x, x.size(dim), dim, descending)[1],
};

interface Sorting {
  readonly dim: number;
  readonly descending: boolean;
}

/** Without axes, it reduces all. */
export function reduce(op: string, x: Value, axes: readonly number[] = [], keepdims = false): Value {
  return axes.length > 0 ? x.op(op, axes, { keepdims }) : x.op(op, { keepdims });
}

function axesOf(x: Operand, { dim }: Pick<Over, "dim">): number[] {
  const given = listOf(dim ?? []);
  return given.length > 0 && x.ndim > 0 ? given.map((each) => x.axis(each)) : dimsFrom(0, x.ndim);
}

function position(op: string, x: Operand, { dim, keepdim }: Over): Value {
  // Not every runtime searches int64.
  const values = x.type === "float32" ? x : x.cast("int32");
  if (dim !== null && x.ndim > 0) return values.op(op, { axis: dim, keepdims: keepdim });
  const flat = values.reshape([-1]).op(op, { keepdims: 0 });
  return keepdim ? flat.unsqueeze(...dimsFrom(0, x.ndim)) : flat;
}

function variance(x: Operand, options: Over & { correction: Size }): Value {
  const axes = axesOf(x, options);
  const deviations = x.sub(reduce("ReduceMean", x, axes, true));
  const count = float(product(axes.map((axis) => x.size(axis))));
  return reduce("ReduceSumSquare", deviations, axes, options.keepdim).div(count.sub(options.correction).max(0));
}

function best(x: Operand, k: Size, axis: number, largest: boolean): Value[] {
  const [values, { node }] = numeric(x).ops("TopK", 2, [k], { axis, largest });
  return [values, new Value(node, "int64", 1)];
}
