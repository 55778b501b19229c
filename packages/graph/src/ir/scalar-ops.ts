/** What arithmetic works on. A stored `bool` is 0 or 1. */
export type ScalarType = "f32" | "i32" | "bool";

/** A small number for keys, of which every op makes several. */
export function typeCode(type: ScalarType): 0 | 1 | 2 {
  return type === "f32" ? 0 : type === "i32" ? 1 : 2;
}

/** Functions that `lowerMath` can rewrite as primitives, so that no backend has to implement them. */
export const MATH_OPS = [
  "exp",
  "expm1",
  "sigmoid",
  "log",
  "log1p",
  "tanh",
  "erf",
  "sin",
  "cos",
  "tan",
  "atan",
  "atan2",
  "pow",
  "fmod",
] as const;
/** One of `MATH_OPS`. */
export type MathOp = (typeof MATH_OPS)[number];

/** What a backend implements. The arguments of an op share one type unless noted. */
export type PrimitiveOp =
  // f32 (IEEE) or i32 (wrapping). `min` and `max` return NaN if either side is NaN.
  | "add"
  | "sub"
  | "mul"
  | "neg"
  | "abs"
  | "min"
  | "max"
  // f32, or i32 truncating toward zero. An i32 divided by 0 is 0, and -2^31 / -1 wraps; nothing traps.
  | "div"
  // f32 only. `fma(a, b, c)` is a * b + c, rounded once or twice. `round` ties to even.
  | "fma"
  | "sqrt"
  | "floor"
  | "ceil"
  | "trunc"
  | "round"
  // i32 (bitwise) or bool.
  | "and"
  | "or"
  | "xor"
  | "not"
  // i32 only; the count is a constant from 0 to 31. `shr` keeps the sign and `ushr` fills with zeros.
  | "shl"
  | "shr"
  | "ushr"
  // f32 or i32 to bool. With a NaN, only `ne` is true.
  | "eq"
  | "ne"
  | "lt"
  | "le"
  // f32 to bool.
  | "isNan"
  // `select(bool, ifTrue, ifFalse)`. Both sides are evaluated.
  | "select"
  // To another type. f32 to i32 truncates and saturates, with NaN as 0; anything to bool is `!= 0`.
  | "cast"
  // f32 to i32 or back, keeping the bits.
  | "bitcast";

/** Any operation of a scalar program. */
export type ScalarOp = PrimitiveOp | MathOp;

/** Over f32 or i32. `max` and `min` propagate NaN. */
export type Reducer = (typeof REDUCERS)[number];
/** The ways to combine the elements along a reduced axis. */
export const REDUCERS = ["sum", "prod", "max", "min"] as const;

/** A running maximum of logits starts here and not at minus infinity, so that a difference from it is never NaN. */
export const LOWEST_FLOAT = -3.4028234663852886e38;

/** The result of a reduction over no elements. */
export function identityOf(reducer: Reducer, type: ScalarType): number {
  if (reducer === "sum") return 0;
  if (reducer === "prod") return 1;
  if (type === "f32") return reducer === "max" ? -Infinity : Infinity;
  return reducer === "max" ? -(2 ** 31) : 2 ** 31 - 1;
}
