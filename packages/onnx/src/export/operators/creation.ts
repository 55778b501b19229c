import { float, int, list, type Operand, range, type Size, Value, wide } from "../graph/value.ts";
import { common, type Row, type Rows } from "./row.ts";

type Shape = readonly Size[];

export const CREATION: Rows = {
  zeros: (shape: Shape, { dtype }: Typed) => filled(shape, 0, dtype),
  ones: (shape: Shape, { dtype }: Typed) => filled(shape, 1, dtype),
  full: (shape: Shape, value: Size | boolean, { dtype }: Typed) => filled(shape, value, dtype),
  zerosLike: (x: Operand, { dtype }: Typed) => filled(x.shape, 0, dtype ?? x.type),
  onesLike: (x: Operand, { dtype }: Typed) => filled(x.shape, 1, dtype ?? x.type),
  fullLike: (x: Operand, value: Size | boolean, { dtype }: Typed) => filled(x.shape, value, dtype ?? x.type),
  eye: (n: Size, { m }: { m: Size | null }) =>
    range(n)
      .unsqueeze(1)
      .op("Equal", range(m ?? n)),
  arange(end: Size, { start, step }: Record<string, Size>) {
    const bounds = common(start, end, step);
    if (bounds[0].type === "int64") return bounds[0].op("Range", bounds[1], bounds[2]);
    // The last bit may decide the count, so fractions must be fixed, and are as wide as JavaScript's.
    const [from, to, by] = [start, end, step].map((x) => wide(x instanceof Value && x.type === "int64" ? x : +x));
    return from.op("Range", to, by);
  },
  linspace(start: Size, end: Size, steps: Size) {
    const step = wide(end).sub(start).div(int(steps).sub(1).max(1));
    return wide(range(steps)).mul(step).add(start);
  },
  rand: random("RandomUniformLike"),
  randn: random("RandomNormalLike"),
  randLike: random("RandomUniformLike"),
  randnLike: random("RandomNormalLike"),
};

interface Typed {
  readonly dtype: string | null;
}

export function filled(shape: Shape, value: Size | boolean, dtype: string | null = null): Value {
  const number = typeof value === "boolean" ? Number(value) : value;
  return (dtype?.includes("int") ? int(number) : float(number)).op("Expand", list(shape));
}

function random(op: string): Row {
  return (like: Shape | Operand) => filled(like instanceof Value ? like.shape : like, 0).op(op);
}
