import { float, type Size, scalar, Unsupported, type Value } from "../graph/value.ts";
import { common, numeric, type Row, type Rows } from "./row.ts";

const FLOAT32_MAX = 3.4028234663852886e38;

const unary =
  (op: string): Row =>
  (x: Value) =>
    numeric(x).op(op);
const ofFloats =
  (op: string): Row =>
  (x: Value) =>
    float(x).op(op);
const rounding =
  (round: (x: Value) => Value): Row =>
  (x: Value) =>
    x.type === "float32" ? round(x) : x;
const binary =
  (apply: (a: Value, b: Value) => Value): Row =>
  (a: Size, b: Size) =>
    apply(...(common(a, b) as [Value, Value]));
const paired = (op: string): Row => binary((a, b) => a.op(op, b));
const logical =
  (op: string): Row =>
  (a: Size, b: Size) =>
    scalar(a, "bool").op(op, scalar(b, "bool"));
const scaled =
  (op: "add" | "sub"): Row =>
  (input: Size, other: Size, { alpha }: { alpha: Size }) => {
    const [a, b, factor] = common(input, other, alpha);
    return wrapped(a[op](b.mul(factor)));
  };
const same = (x: Value): Value => x;

export const ELEMENTWISE: Rows = {
  clone: same,
  detach: same,
  contiguous: same,
  to: same,
  abs: unary("Abs"),
  neg: unary("Neg"),
  sign: unary("Sign"),
  square: (x: Value) => wrapped(numeric(x).mul(x)),
  ceil: rounding((x) => x.op("Ceil")),
  floor: rounding((x) => x.op("Floor")),
  round: rounding((x) => x.op("Round")),
  trunc: rounding(truncated),
  acos: ofFloats("Acos"),
  asin: ofFloats("Asin"),
  atan: ofFloats("Atan"),
  cos: ofFloats("Cos"),
  cosh: ofFloats("Cosh"),
  erf: ofFloats("Erf"),
  exp: ofFloats("Exp"),
  log: ofFloats("Log"),
  reciprocal: ofFloats("Reciprocal"),
  sin: ofFloats("Sin"),
  sinh: ofFloats("Sinh"),
  sqrt: ofFloats("Sqrt"),
  tan: ofFloats("Tan"),
  rsqrt: (x: Value) => float(x).op("Sqrt").op("Reciprocal"),
  log2: (x: Value) => float(x).op("Log").div(Math.LN2),
  log10: (x: Value) => float(x).op("Log").div(Math.LN10),
  log1p: (x: Value) => log1p(float(x)),
  expm1: (x: Value) => nearZero(float(x), 1 / 2, 1 / 6, float(x).op("Exp").sub(1)),
  clamp(x: Value, { min, max }: Record<string, Size | null>) {
    const [input, low, high] = common(x, min ?? 0, max ?? 0);
    const raised = min === null ? input : input.max(low);
    return max === null ? raised : raised.min(high);
  },
  nanToNum(x: Value, { nan, posinf, neginf }: { nan: Size; posinf: Size | null; neginf: Size | null }) {
    if (x.type !== "float32") return x;
    const bound = float(posinf ?? FLOAT32_MAX).where(x.op("Greater", 0), neginf ?? -FLOAT32_MAX);
    return float(nan).where(x.op("IsNaN"), bound.where(x.op("IsInf"), x));
  },

  add: scaled("add"),
  sub: scaled("sub"),
  mul: binary((a, b) => wrapped(a.mul(b))),
  pow: binary((a, b) => wrapped(a.op("Pow", b))),
  maximum: paired("Max"),
  minimum: paired("Min"),
  div(input: Size, other: Size, { roundingMode }: { roundingMode: "floor" | "trunc" | null }) {
    if (roundingMode === null) return float(input).div(other);
    const [a, b] = common(input, other);
    if (roundingMode === "floor") return floorDivide(a, b);
    return a.type === "float32" ? truncated(a.div(b)) : a.div(b);
  },
  floorDivide: binary(floorDivide),
  remainder: binary(remainder),
  fmod: binary((a, b) => a.op("Mod", b, { fmod: 1 })),
  atan2(input: Size, other: Size) {
    const [y, x] = [float(input), float(other)];
    // The reciprocal tells -0 from 0.
    const isNegative = (z: Value): Value => z.add(z.op("Reciprocal")).op("Less", 0);
    const slope = y.where(y.op("Equal", 0), y.div(x));
    return slope.op("Atan").add(float(-Math.PI).where(isNegative(y), Math.PI).where(isNegative(x), 0));
  },
  lerp: (start: Value, end: Size, weight: Size) => float(end).sub(start).mul(weight).add(start),
  logaddexp(input: Size, other: Size) {
    const [a, b] = [float(input), float(other)];
    const gap = float(0).where(a.op("Equal", b), a.sub(b).op("Abs"));
    return a.max(b).add(gap.op("Neg").op("Softplus"));
  },

  eq: paired("Equal"),
  ne: binary((a, b) => a.op("Equal", b).op("Not")),
  lt: paired("Less"),
  le: paired("LessOrEqual"),
  gt: paired("Greater"),
  ge: paired("GreaterOrEqual"),
  isnan: ofFloats("IsNaN"),
  isinf: ofFloats("IsInf"),
  isfinite: (x: Value) => isFinite32(float(x)),
  isclose(input: Size, other: Size, { rtol, atol, equalNan }: { rtol: Size; atol: Size; equalNan: boolean }) {
    const [a, b] = [float(input), float(other)];
    const gap = a.sub(b).op("Abs");
    const isNear = gap.op("LessOrEqual", b.op("Abs").mul(rtol).add(atol)).op("And", isFinite32(gap));
    const isClose = a.op("Equal", b).op("Or", isNear);
    return equalNan ? isClose.op("Or", a.op("IsNaN").op("And", b.op("IsNaN"))) : isClose;
  },
  logicalAnd: logical("And"),
  logicalOr: logical("Or"),
  logicalXor: logical("Xor"),
  logicalNot: (x: Value) => x.cast("bool").op("Not"),
  where(condition: Value, input: Size, other: Size) {
    const [a, b] = common(input, other);
    return a.where(condition, b);
  },
  maskedFill: (x: Value, mask: Value, value: Size | boolean) => numeric(scalar(value, x.type)).where(mask, x),

  relu: (x: Value) => (x.type === "float32" ? x.op("Relu") : numeric(x).max(0)),
  relu6: (x: Value) => numeric(x).op("Clip", 0, 6),
  hardtanh(x: Value, { minVal, maxVal }: Record<string, Size>) {
    const [input, low, high] = common(x, minVal, maxVal);
    return input.op("Clip", low, high);
  },
  leakyRelu: (x: Value, { negativeSlope }: Record<string, number>) =>
    float(x).op("LeakyRelu", { alpha: negativeSlope }),
  elu: (x: Value, { alpha }: Record<string, number>) => float(x).op("Elu", { alpha }),
  sigmoid: ofFloats("Sigmoid"),
  tanh: ofFloats("Tanh"),
  mish: ofFloats("Mish"),
  hardswish: ofFloats("HardSwish"),
  hardsigmoid: (x: Value) => float(x).op("HardSigmoid", { alpha: 1 / 6, beta: 0.5 }),
  silu: (x: Value) => float(x).mul(float(x).op("Sigmoid")),
  logsigmoid: (x: Value) => float(x).op("Neg").op("Softplus").op("Neg"),
  softplus(input: Value, { beta, threshold }: Record<string, Size>) {
    const x = float(input);
    return x.where(x.mul(beta).op("Greater", float(threshold)), x.mul(beta).op("Softplus").div(beta));
  },
  gelu(input: Value, { approximate }: { approximate: string }) {
    const x = float(input);
    const cubic = x.add(x.op("Pow", 3).mul(0.044715)).mul(Math.sqrt(2 / Math.PI));
    return x.mul((approximate === "tanh" ? cubic.op("Tanh") : x.div(Math.SQRT2).op("Erf")).add(1)).mul(0.5);
  },
  softmax: (x: Value, { dim }: { dim: number }) => float(x).op("Softmax", { axis: dim }),
  logSoftmax: (x: Value, { dim }: { dim: number }) => float(x).op("LogSoftmax", { axis: dim }),
  dropout(x: Value, { p, training }: { p: Size; training: boolean }) {
    assertNoDropout(training ? p : 0);
    return x;
  },
};

export function assertNoDropout(p: Size): void {
  if (p !== 0) throw new Unsupported("drops values although the model is in eval mode. Let it follow `this.training`");
}

export function log1p(x: Value): Value {
  return nearZero(x, -1 / 2, 1 / 3, x.add(1).op("Log"));
}

/** `x + a x² + b x³` near 0, where `elsewhere` would lose its digits. */
function nearZero(x: Value, a: number, b: number, elsewhere: Value): Value {
  return x.mul(b).add(a).mul(x).add(1).mul(x).where(x.op("Abs").op("Less", 0.01), elsewhere);
}

/** Whole numbers overflow as Kindling's int32 do. */
function wrapped(x: Value): Value {
  return x.type === "int64" ? x.cast("int32").cast("int64") : x;
}

function isFinite32(x: Value): Value {
  return x.op("Abs").op("Less", Infinity);
}

function truncated(x: Value): Value {
  return x.op("Ceil").where(x.op("Less", 0), x.op("Floor"));
}

function remainder(a: Value, b: Value): Value {
  if (a.type === "int64") return a.op("Mod", b);
  const rest = a.op("Mod", b, { fmod: 1 });
  return rest.add(b).where(rest.op("Sign").mul(b).op("Less", 0), rest);
}

function floorDivide(a: Value, b: Value): Value {
  const quotient = a.sub(remainder(a, b)).div(b);
  return a.type === "int64" ? quotient : a.div(b).where(b.op("Equal", 0), quotient.op("Round"));
}
