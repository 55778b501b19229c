import { Expr, type MathOp, type ScalarType } from "@kindling/graph";
import type { Job } from "../build/job.ts";
import { SMALLEST_NORMAL } from "../reference/scalar.ts";
import { type Cases, casesFor, isStrictIeee } from "./case.ts";

type Formula = (...args: Expr[]) => Expr;

const bothSigns = (values: number[]): number[] => values.flatMap((value) => [value, -value]);

const FLOATS = bothSigns([
  ...[0, 1e-18, 1e-7, 0.1, 0.49999997, 0.5, 0.99999994, 1, 1.5, 2, 2.5, 3, 10, 15, 44.5, 87, 89, 100, 12345.678],
  ...[Math.PI / 2, Math.PI, 2 ** 23 + 1, 2 ** 31, 2 ** 32, 1e18, Infinity, Number.NaN],
]);
const EXTREME_FLOATS = bothSigns([1e-45, 1e-40, SMALLEST_NORMAL, 1e30, 3.4028235e38]);
const INTEGERS = [...bothSigns([1, 2, 3, 7, 255, 65536, 2 ** 24 + 1, 123456789, 2 ** 31 - 1]), 0, -(2 ** 31)];

export function edgeValues(type: ScalarType, withExtremes: boolean): number[] {
  if (type === "f32") return withExtremes ? [...FLOATS, ...EXTREME_FLOATS] : FLOATS;
  return type === "i32" ? INTEGERS : [0, 1];
}

/** Applies each formula to every combination of values. Several share a kernel, as compiling is slow. */
function onEdges(job: Job, type: ScalarType, formulas: Formula[], values?: number[]): void {
  const edges = values ?? edgeValues(type, isStrictIeee(job.backend));
  const arity = Math.max(...formulas.map(({ length }) => length));
  const count = edges.length ** arity;
  job.map([count], (body) => {
    const args = Array.from({ length: arity }, (_, n) =>
      body.input({ type, fill: (i) => edges[Math.floor(i / edges.length ** n) % edges.length] }),
    );
    for (const formula of formulas) body.output(formula(...args));
  });
}

const ARITHMETIC: Formula[] = [(a, b) => a.add(b), (a, b) => a.sub(b), (a, b) => a.mul(b)];
const SIGNS: Formula[] = [(a) => a.neg(), (a) => a.abs()];
const EXTREMES: Formula[] = [(a, b) => a.min(b), (a, b) => a.max(b)];
const COMPARISONS: Formula[] = [(a, b) => a.eq(b), (a, b) => a.ne(b), (a, b) => a.lt(b), (a, b) => a.le(b)];
const LOGIC: Formula[] = [(a, b) => a.and(b), (a, b) => a.or(b), (a, b) => a.xor(b), (a) => a.not()];

const EXACT: Record<string, [ScalarType, Formula[]]> = {
  "f32 add, sub, mul": ["f32", ARITHMETIC],
  "f32 neg, abs, isNan": ["f32", [...SIGNS, (a) => a.isNan()]],
  "f32 comparisons": ["f32", COMPARISONS],
  "f32 floor, ceil, trunc, round": ["f32", [(a) => a.floor(), (a) => a.ceil(), (a) => a.trunc(), (a) => a.round()]],
  "f32 casts": ["f32", [(a) => a.cast("i32"), (a) => a.cast("bool"), (a) => a.isNan().select(0, a.bitcast())]],
  "f32 select": ["f32", [(a, b) => a.lt(b).select(a, b), (a, b) => a.le(b).not().select(a, b)]],
  "i32 add, sub, mul, div": ["i32", [...ARITHMETIC, (a, b) => a.div(b)]],
  "i32 neg, abs, min, max": ["i32", [...SIGNS, ...EXTREMES]],
  "i32 division by constants": ["i32", [0, -1, 4, 7].map((divisor) => (a) => a.div(divisor))],
  "i32 comparisons": ["i32", COMPARISONS],
  "i32 and, or, xor, not": ["i32", LOGIC],
  "i32 shl": ["i32", [0, 1, 13, 31].map((bits) => (a) => a.shl(bits))],
  "i32 shr": ["i32", [0, 1, 13, 31].map((bits) => (a) => a.shr(bits))],
  "i32 ushr": ["i32", [0, 1, 13, 31].map((bits) => (a) => a.ushr(bits))],
  "i32 casts": [
    "i32",
    [
      (a) => a.cast("bool"),
      (a) => a.shr(8).cast("f32"),
      (a) =>
        a
          .ushr(9)
          .or(2 ** 30)
          .bitcast(),
    ],
  ],
  "bool and, or, xor, not": ["bool", LOGIC],
  "bool casts and select": ["bool", [(a) => a.cast("f32"), (a) => a.cast("i32"), (a, b, c) => a.select(b, c)]],
};

export const MATH_FORMULAS: Record<MathOp, Formula> = {
  exp: (x) => x.exp(),
  expm1: (x) => x.expm1(),
  sigmoid: (x) => x.sigmoid(),
  log: (x) => x.log(),
  log1p: (x) => x.log1p(),
  tanh: (x) => x.tanh(),
  erf: (x) => x.erf(),
  sin: (x) => x.sin(),
  cos: (x) => x.cos(),
  tan: (x) => x.tan(),
  atan: (x) => x.atan(),
  atan2: (y, x) => y.atan2(x),
  pow: (x, y) => x.pow(y),
  fmod: (x, y) => x.fmod(y),
};

function mathCase(job: Job, formula: Formula, op: string): void {
  const strict = isStrictIeee(job.backend);
  const spread = Array.from(
    { length: formula.length === 1 ? 3000 : 60 },
    (_, i) => job.random.uniform() * 10 ** (i % 3),
  );
  onEdges(job, "f32", [formula], [...edgeValues("f32", strict), ...spread]);
  // WGSL allows its own exp 3 + 2|x| ulp, and its own log an error of 2⁻²¹ near 1.
  job.tolerance = {
    relative: op === "fmod" ? 0 : op === "exp" && !strict ? 2.2e-5 : 1e-6,
    absolute: op === "log" && !strict ? 2 ** -21 : SMALLEST_NORMAL,
    signedZeros: strict,
  };
}

export const SCALAR_OP_CASES: Cases = {
  ...casesFor(EXACT, (job, [type, formulas]) => {
    job.tolerance = { signedZeros: isStrictIeee(job.backend) };
    onEdges(job, type, formulas);
  }),
  "f32 min, max": (job) => onEdges(job, "f32", EXTREMES),
  "f32 min, max with a constant": (job) =>
    onEdges(job, "f32", [(a) => a.max(0), (a) => a.min(6), (a) => Expr.constant(0).max(a), (a) => a.min(Number.NaN)]),
  "f32 div, sqrt": (job) => {
    job.tolerance = isStrictIeee(job.backend) ? { signedZeros: true } : { relative: 4e-7 };
    onEdges(job, "f32", [(a, b) => a.div(b), (a) => a.sqrt()]);
  },
  "f32 fma": (job) =>
    onEdges(job, "f32", [(a, b, c) => a.fma(b, c)], bothSigns([0, 0.5, 3, 100, Infinity, Number.NaN])),
  "a large i32 rounds to a near f32": (job) => {
    job.tolerance = { relative: isStrictIeee(job.backend) ? 0 : 2 ** -23 };
    onEdges(job, "i32", [(a) => a.cast("f32")]);
  },
  "special constants": (job) => {
    const floats = [Infinity, -Infinity, Number.NaN, 3.4028235e38].map(
      (it): Formula =>
        (a) =>
          a.lt(1).select(it, a),
    );
    onEdges(job, "f32", floats);
    onEdges(job, "i32", [(a) => a.add(-(2 ** 31)), (a) => a.mul(2 ** 31 - 1), (a) => a.sub(-1)]);
  },
  "arithmetic on constants alone wraps and overflows": (job) =>
    job.map([5], (body) => {
      const [zero, largest] = [Expr.constant(0), Expr.constant(2 ** 31 - 1, "i32")];
      body.output(Expr.constant(1).div(zero));
      body.output(zero.div(zero));
      body.output(Expr.constant(1e30).mul(1e30));
      body.output(Expr.constant(-1).sqrt());
      body.output(largest.add(1).add(largest.div(0)).add(largest.shl(4)).add(Expr.constant(1e20).cast("i32")));
    }),
  ...casesFor(MATH_FORMULAS, mathCase),
};
