import type { Reducer, ScalarOp, ScalarType } from "@kindling/graph";

export const SMALLEST_NORMAL = 2 ** -126;

/** Computes in double precision; storing the result rounds it to f32 or wraps it to i32. */
export type ScalarFunction = (a: number, b: number, c: number) => number;

type Table = Partial<Record<ScalarOp, ScalarFunction>>;

const NUMERIC: Table = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  neg: (a) => -a,
  abs: Math.abs,
  min: (a, b) => Math.min(a, b),
  max: (a, b) => Math.max(a, b),
  eq: (a, b) => Number(a === b),
  ne: (a, b) => Number(a !== b),
  lt: (a, b) => Number(a < b),
  le: (a, b) => Number(a <= b),
};

const LOGIC: Table = { and: (a, b) => a & b, or: (a, b) => a | b, xor: (a, b) => a ^ b };

/** Each op by the type of its arguments, except `select`, `cast` and `bitcast`. */
export const SCALAR_FUNCTIONS: Record<ScalarType, Table> = {
  f32: {
    ...NUMERIC,
    mul: (a, b) => a * b,
    div: (a, b) => a / b,
    fma: (a, b, c) => a * b + c,
    sqrt: Math.sqrt,
    floor: Math.floor,
    ceil: Math.ceil,
    trunc: Math.trunc,
    round: roundToEven,
    isNan: (a) => Number(Number.isNaN(a)),
    exp: Math.exp,
    expm1: Math.expm1,
    sigmoid: (a) => 1 / (1 + Math.exp(-a)),
    log: Math.log,
    log1p: Math.log1p,
    tanh: Math.tanh,
    erf,
    sin: Math.sin,
    cos: Math.cos,
    tan: Math.tan,
    atan: Math.atan,
    atan2: Math.atan2,
    // C gives 1 in these two cases, where JavaScript gives NaN.
    pow: (a, b) => (a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b),
    fmod: (a, b) => a % b,
  },
  i32: {
    ...NUMERIC,
    ...LOGIC,
    mul: Math.imul,
    div: (a, b) => (b === 0 ? 0 : Math.trunc(a / b)),
    not: (a) => ~a,
    shl: (a, b) => a << b,
    shr: (a, b) => a >> b,
    ushr: (a, b) => a >>> b,
  },
  bool: { ...LOGIC, not: (a) => 1 - a },
};

export const CASTS: Record<ScalarType, ScalarFunction> = {
  f32: (a) => a,
  i32: (a) => Math.min(Math.max(a, -(2 ** 31)), 2 ** 31 - 1),
  bool: (a) => Number(a !== 0),
};

export const unfusedMultiplyAdd: ScalarFunction = (a, b, c) => Math.fround(a * b) + c;

export function combiner(reducer: Reducer, type: ScalarType): (total: number, value: number) => number {
  if (reducer === "max") return Math.max;
  if (reducer === "min") return Math.min;
  if (reducer === "sum") return type === "f32" ? (a, b) => a + b : (a, b) => (a + b) | 0;
  return type === "f32" ? (a, b) => a * b : Math.imul;
}

function roundToEven(x: number): number {
  const up = Math.round(x);
  return up - x === 0.5 && up % 2 !== 0 ? up - 1 : up;
}

export function roundToFloat16(x: number): number {
  if (x === 0 || !Number.isFinite(x)) return x;
  const spacing = 2 ** (Math.max(Math.floor(Math.log2(Math.abs(x))), -14) - 10);
  const rounded = roundToEven(x / spacing) * spacing;
  return Math.abs(rounded) > 65504 ? rounded * Infinity : rounded;
}

/** By the series 2/√π · exp(-x²) · Σ 2ⁿx²ⁿ⁺¹/(2n+1)!!, whose terms never cancel. */
function erf(x: number): number {
  if (Math.abs(x) > 6) return Math.sign(x);
  let sum = x;
  for (let term = x, n = 3; Math.abs(term) > 1e-13 * Math.abs(sum); n += 2) {
    term *= (2 * x * x) / n;
    sum += term;
  }
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * sum;
}
