import {
  type Expr,
  type Instruction,
  type PrimitiveOp,
  programOf,
  type Reducer,
  ScalarFunction,
  type ScalarType,
} from "@kindling/graph";
import type { FunctionBuilder } from "../builder/function.ts";
import { f32v, f64v, halves, i32v, joinHalves, type Vec, vec, ZERO } from "../builder/vector.ts";
import { blend, multiplyAdd, type Target } from "./target.ts";

/** A primitive on four lanes. In a vector a bool is a mask: all ones or all zeros. */
export function vectorOp(
  { fn, target }: { fn: FunctionBuilder; target: Target },
  { op, type }: { op: PrimitiveOp; type: ScalarType },
  operands: readonly Instruction[],
  [a, b, c]: readonly Vec[],
): Vec {
  const isFloat = operands[0].type === "f32";
  const constants = operands.map((operand) => (operand.op === "const" ? operand.value : Number.NaN));
  switch (op) {
    case "add":
    case "sub":
    case "mul":
    case "eq":
    case "ne":
    case "lt":
    case "le":
      return (isFloat ? f32v : i32v)[op](a, b);
    case "neg":
    case "abs":
      return (isFloat ? f32v : i32v)[op](a);
    case "min":
    case "max":
      // The quick forms keep a NaN on their left, which is all it takes when the other side cannot be one.
      if (isFloat && !Number.isNaN(constants[1])) return f32v[`p${op}`](a, b);
      if (isFloat && !Number.isNaN(constants[0])) return f32v[`p${op}`](b, a);
      return combine(op, type, a, b);
    case "div":
      return isFloat ? f32v.div(a, b) : divideIntegers(fn, a, b, constants[1]);
    case "fma":
      return multiplyAdd(target, a, b, c);
    case "sqrt":
    case "floor":
    case "ceil":
    case "trunc":
      return f32v[op](a);
    case "round":
      return f32v.nearest(a);
    case "and":
    case "or":
    case "xor":
      return vec[op](a, b);
    case "not":
      return vec.not(a);
    case "shl":
    case "shr":
    case "ushr":
      return i32v[op](a, constants[1]);
    case "isNan":
      return f32v.ne(a, a);
    case "select":
      if (Object.is(constants[2], 0)) return vec.and(b, a);
      if (Object.is(constants[1], 0)) return vec.andNot(c, a);
      return blend(target, a, b, c);
    case "cast":
      return cast(a, operands[0].type, type);
    case "bitcast":
      return a;
  }
}

/** A function of primitives, on vectors. */
export function applyToVectors(
  code: { fn: FunctionBuilder; target: Target },
  types: readonly ScalarType[],
  build: (...args: Expr[]) => Expr,
  inputs: readonly Vec[],
): Vec {
  const { instructions, results } = programOf(new ScalarFunction(types, build));
  const once = (value: Vec): Vec => (value.op === "variable" ? value : code.fn.let(value));
  const values: Vec[] = [];
  for (const instruction of instructions) {
    const { op, type, args } = instruction;
    const operands = args.map((arg) => instructions[arg]);
    if (op === "const") values.push(constantVector(instruction.value, type));
    else if (op === "number") values.push(once(inputs[instruction.ref]));
    else {
      const value = vectorOp(
        code,
        { op: op as PrimitiveOp, type },
        operands,
        args.map((arg) => values[arg]),
      );
      values.push(once(value));
    }
  }
  return values[results[0]];
}

/** One step of a reduction. `b` is evaluated more than once. */
export function combine(reducer: Reducer, type: ScalarType, a: Vec, b: Vec): Vec {
  const lanes = type === "f32" ? f32v : i32v;
  if (reducer === "sum") return lanes.add(a, b);
  if (reducer === "prod") return lanes.mul(a, b);
  // A mask of all ones is itself a NaN.
  return type === "f32" ? vec.or(f32v[`p${reducer}`](a, b), f32v.ne(b, b)) : i32v[reducer](a, b);
}

export function fromMemory(stored: Vec, type: ScalarType): Vec {
  return type === "bool" ? cast(stored, "i32", "bool") : stored;
}

export function toMemory(value: Vec, type: ScalarType): Vec {
  return type === "bool" ? cast(value, "bool", "i32") : value;
}

export function bitsOf(value: number, type: ScalarType): number {
  return type === "f32" ? new Int32Array(Float32Array.of(value).buffer)[0] : value;
}

export function constantVector(value: number, type: ScalarType): Vec {
  const bits = bitsOf(value, type);
  return vec.constant(() => bits);
}

function cast(value: Vec, from: ScalarType, to: ScalarType): Vec {
  if (from === to) return value;
  if (to === "bool") return (from === "f32" ? f32v : i32v).ne(value, ZERO);
  if (from === "bool") return to === "i32" ? i32v.ushr(value, 31) : f32v.fromI32(i32v.ushr(value, 31));
  return to === "f32" ? f32v.fromI32(value) : i32v.fromF32(value);
}

/** There is no vector instruction for it, but doubles divide 32-bit integers exactly. */
function divideIntegers(fn: FunctionBuilder, a: Vec, b: Vec, constantDivisor: number): Vec {
  const bits = Math.log2(constantDivisor);
  if (Number.isInteger(bits)) {
    return bits === 0 ? a : i32v.shr(i32v.add(a, i32v.ushr(i32v.shr(a, 31), 32 - bits)), bits);
  }
  const divisors = halves(b).map((half) => f64v.fromI32(half));
  const quotient = joinHalves(halves(a).map((half, i) => i32v.fromF64(f64v.div(f64v.fromI32(half), divisors[i]))));
  if (constantDivisor > 0) return quotient;
  const wrapped = vec.select(i32v.neg(a), fn.let(quotient), i32v.eq(b, constantVector(-1, "i32")));
  return vec.and(wrapped, i32v.ne(b, ZERO));
}
