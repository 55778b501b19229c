import { type Tensor, where } from "@kindling/tensor";
import { isFloat } from "@kindling/tensor/internal";
import { elementType } from "../element-types.ts";
import { areKnown, deviceType, Known, type KnownType, typeOf, type Value } from "../known.ts";
import type { Node } from "../node.ts";
import { type Operator, type Operators, operator, requireInt32, withoutOverflow } from "./operator.ts";

type Operand = Tensor | number;
type OnDevice = (a: Tensor, b: Operand) => Tensor;
type OnHost = (a: number, b: number) => number | boolean;

/** A float scalar is given to an op as a number, so that a square, say, is a product. */
function operand(node: Node, value: Value): Operand {
  const isNumber = value instanceof Known && value.ndim === 0 && deviceType(value.dtype) === "float32";
  return isNumber ? Math.fround(value.data[0]) : node.tensor(value);
}

/** What a dtype holds of a result. */
function stored(value: number | boolean, dtype: KnownType): number {
  if (dtype === "float64") return Number(value);
  if (dtype === "float32") return Math.fround(Number(value));
  if (dtype === "bool") return Number(value !== 0 && value !== false);
  return dtype === "uint8" ? Number(value) & 255 : Math.trunc(Number(value)) + 0;
}

/** The extremes of int64 are rounded on the host, so nothing that is computed from them can be trusted. */
function exactly(compute: OnHost, dtype: KnownType): OnHost {
  return (a: number, b: number): number | boolean => {
    const result = compute(a, b);
    if (dtype !== "int32" || [a, b, Number(result)].map(Math.trunc).every(Number.isSafeInteger)) return result;
    throw new RangeError(`the result for ${a} and ${b} does not fit int32`);
  };
}

function combine(node: Node, a: Value, b: Value, onDevice: OnDevice, onHost: OnHost, dtype = typeOf(a)): Value {
  const both = [a, b];
  if (areKnown(both)) return Known.map(dtype, both, (x, y) => stored(onHost(x, y), dtype));
  return onDevice(node.tensor(a), operand(node, b));
}

function arithmetic(onDevice: OnDevice, onHost: OnHost): Operator {
  const checked = withoutOverflow(onDevice);
  return operator(["value", "value"], (node) => (a, b) => combine(node, a, b, checked, exactly(onHost, typeOf(a))));
}

function comparison(onDevice: OnDevice, onHost: OnHost): Operator {
  return operator(["value", "value"], (node) => (a, b) => combine(node, a, b, onDevice, onHost, "bool"));
}

function folding(onDevice: OnDevice, onHost: OnHost): Operator {
  return operator(
    ["value", "value*"],
    (node) =>
      (first, ...rest) =>
        rest.reduce((a, b) => combine(node, a, b, onDevice, onHost), first),
  );
}

function unary(onDevice: (x: Tensor) => Tensor, onHost: (x: number) => number | boolean): Operator {
  return operator(
    ["value"],
    () => (x) => (x instanceof Known ? Known.map(x.dtype, [x], (each) => stored(onHost(each), x.dtype)) : onDevice(x)),
  );
}

function cast(x: Value, dtype: KnownType): Value {
  return x instanceof Known ? Known.map(dtype, [x], (each) => stored(each, dtype)) : converted(x, deviceType(dtype));
}

export function converted(x: Tensor, dtype: Tensor["dtype"]): Tensor {
  if (dtype !== "int32" || !isFloat(x.dtype)) return x.to(dtype);
  // ONNX leaves open what an infinity becomes. T5 casts one, and then discards it.
  const finite = x.to("float32").nanToNum({ posinf: 0, neginf: 0 });
  requireInt32(() => finite);
  return finite.to(dtype);
}

/** These attributes concern only floats of 8 bits, which are refused. */
function skipSaturation(node: Node): void {
  node.flag("saturate");
  node.text("round_mode", "up");
}

const add: OnDevice = (a, b) => a.add(b);

/** The operators that also work on the host, as shapes need. */
export const ARITHMETIC: Operators = {
  Add: arithmetic(add, (a, b) => a + b),
  Sub: arithmetic(
    (a, b) => a.sub(b),
    (a, b) => a - b,
  ),
  Mul: arithmetic(
    (a, b) => a.mul(b),
    (a, b) => a * b,
  ),
  Div: arithmetic(
    (a, b) => a.div(b, { roundingMode: isFloat(a.dtype) ? null : "trunc" }),
    (a, b) => a / b,
  ),
  Pow: arithmetic((a, b) => (isFloat(a.dtype) ? a.pow(b) : converted(a.pow(b), a.dtype)), Math.pow),
  Mod: operator(["value", "value"], (node) => {
    const truncates = node.flag("fmod");
    const onHost = (a: number, b: number): number => (a % b) + (!truncates && (a % b) * b < 0 ? b : 0);
    const onDevice: OnDevice = (a, b) => (truncates ? a.fmod(b) : a.remainder(b));
    return (a, b) => combine(node, a, b, onDevice, exactly(onHost, typeOf(a)));
  }),
  Sum: folding(withoutOverflow(add), (a, b) => a + b),
  Max: folding((a, b) => a.maximum(b), Math.max),
  Min: folding((a, b) => a.minimum(b), Math.min),
  Mean: operator(
    ["tensor", "tensor*"],
    () =>
      (...all) =>
        all.reduce((a, b) => a.add(b)).div(all.length),
  ),
  Clip: operator(["value", "value?", "value?"], (node) => (x, min, max) => {
    const raised = min ? combine(node, x, min, (a, b) => a.clamp(b, null), Math.max) : x;
    return max ? combine(node, raised, max, (a, b) => a.clamp(null, b), Math.min) : raised;
  }),

  Neg: unary(
    withoutOverflow((x: Tensor) => x.neg()),
    (x) => -x,
  ),
  Abs: unary(
    withoutOverflow((x: Tensor) => x.abs()),
    Math.abs,
  ),
  Floor: unary((x) => x.floor(), Math.floor),
  Ceil: unary((x) => x.ceil(), Math.ceil),
  Sign: unary((x) => x.sign(), Math.sign),
  Sqrt: unary((x) => x.sqrt(), Math.sqrt),
  Reciprocal: unary(
    (x) => x.reciprocal(),
    (x) => 1 / x,
  ),
  Not: unary(
    (x) => x.logicalNot(),
    (x) => !x,
  ),

  Equal: comparison(
    (a, b) => a.eq(b),
    (a, b) => a === b,
  ),
  Less: comparison(
    (a, b) => a.lt(b),
    (a, b) => a < b,
  ),
  LessOrEqual: comparison(
    (a, b) => a.le(b),
    (a, b) => a <= b,
  ),
  Greater: comparison(
    (a, b) => a.gt(b),
    (a, b) => a > b,
  ),
  GreaterOrEqual: comparison(
    (a, b) => a.ge(b),
    (a, b) => a >= b,
  ),
  And: comparison(
    (a, b) => a.logicalAnd(b),
    (a, b) => a & b,
  ),
  Or: comparison(
    (a, b) => a.logicalOr(b),
    (a, b) => a | b,
  ),
  Xor: comparison(
    (a, b) => a.logicalXor(b),
    (a, b) => a ^ b,
  ),
  Where: operator(["value", "value", "value"], (node) => (...all) => {
    const [condition, a, b] = all;
    if (areKnown(all)) return Known.map(typeOf(a), all, (isSet, x, y) => (isSet ? x : y));
    return where(node.tensor(condition), node.tensor(a), node.tensor(b));
  }),

  Cast: operator(["value"], (node) => {
    const { name, dtype } = elementType(node.int("to"));
    skipSaturation(node);
    if (name === "float16" || name === "bfloat16") return (x) => node.tensor(cast(x, dtype)).to(name).to(dtype);
    // Narrowing keeps the low bits.
    const narrows = (x: Value): x is Known => name === "int32" && x.dtype === "int32" && x instanceof Known;
    return (x) => (narrows(x) ? Known.map(dtype, [x], lowBits) : cast(x, name === "float64" ? name : dtype));
  }),
  CastLike: operator(["value", "outline"], (node) => {
    skipSaturation(node);
    return (x, like) => cast(x, typeOf(like));
  }),
};

function lowBits(value: number): number {
  if (Number.isSafeInteger(value)) return value | 0;
  throw new RangeError(`${value} does not fit int32`);
}
