import type { PrimitiveOp, Reducer, ScalarType } from "@kindling/graph";
import { OPAQUE_ZERO } from "./shader.ts";

/** A WGSL value: one element, or four in a vector. */
export interface Value {
  readonly code: string;
  readonly type: ScalarType;
  readonly wide: boolean;
  /** Set for a constant. */
  readonly known?: number;
}

export function typeName(type: ScalarType | "u32", wide: boolean): string {
  return wide ? `vec4<${type}>` : type;
}

export function widen(value: Value, wide: boolean): Value {
  return wide && !value.wide ? { ...value, code: `vec4(${value.code})`, wide } : value;
}

export function component({ code, wide }: Value, index: number): string {
  return wide ? `${code}[${index}]` : code;
}

export function toBits({ code, type, wide }: Value): string {
  return type === "bool" ? `${typeName("u32", wide)}(${code})` : `bitcast<${typeName("u32", wide)}>(${code})`;
}

export function fromBits(bits: string, type: ScalarType, wide: boolean): Value {
  const code = type === "bool" ? `${typeName(type, wide)}(${bits})` : `bitcast<${typeName(type, wide)}>(${bits})`;
  return { code, type, wide };
}

/** WGSL has no constant infinity or NaN, and may fold `x * 0` as if there were none, so these come from a parameter. */
export function constant(value: number, type: ScalarType): Value {
  const known = { type, wide: false, known: value };
  if (type === "bool") return { ...known, code: String(value !== 0) };
  if (type === "i32") return { ...known, code: `i32(${value})` };
  const [bits] = new Uint32Array(Float32Array.of(value).buffer);
  const plain = Number.isFinite(value) && Math.abs(value) >= 2 ** -126;
  return { ...known, code: `bitcast<f32>(0x${bits.toString(16)}u${plain ? "" : ` | ${OPAQUE_ZERO}`})` };
}

/**
 * The same float, which a compiler can no longer trace to its arithmetic. WGSL lets it fuse or reorder that with the
 * next operation in one place and not in another, and then a value that is computed twice would differ from itself.
 */
export function pinned(value: Value): Value {
  return fromBits(`${toBits(value)} | ${typeName("u32", value.wide)}(${OPAQUE_ZERO})`, "f32", value.wide);
}

/** A compiler that assumes finite floats folds a test for NaN that it recognises, even one on the bits. */
export function isNan(value: Value): string {
  const bits = typeName("u32", value.wide);
  return `((${toBits(value)} & ${bits}(0x7fffffffu | ${OPAQUE_ZERO})) > ${bits}(0x7f800000u))`;
}

/** An integer that is ordered against the infinities as the float is. */
function rank({ code, wide }: Value): string {
  const [int, bits] = [typeName("i32", wide), `bitcast<${typeName("i32", wide)}>(${code})`];
  return `(${bits} ^ ((${bits} >> ${typeName("u32", wide)}(31u)) & ${int}(0x7fffffff)))`;
}

/** Rounds a `vec4f`. Loss scaling needs an overflow to be infinite, where some devices give the largest float16. */
export function toFloat16(values: string): string {
  const infinite = `bitcast<vec4f>((bitcast<vec4u>(${values}) & vec4(0x80000000u)) | vec4(0x7f800000u | ${OPAQUE_ZERO}))`;
  return `vec4h(select(${values}, ${infinite}, abs(${values}) >= vec4f(65520)))`;
}

const OPERATORS = { add: "+", sub: "-", mul: "*", and: "&", or: "|", eq: "==", ne: "!=", lt: "<", le: "<=" };

/** The code for an op. Its arguments are names, and either all or none are wide. */
export function primitive(op: PrimitiveOp, type: ScalarType, args: readonly Value[]): string {
  const [first, second] = args;
  // A compiler that assumes finite floats makes `x - x` 0 and `x / x` 1.
  const cancels = (op === "sub" || op === "div") && type === "f32" && first.code === second.code;
  const [a, b, c] = (cancels ? [first, pinned(second)] : args).map(({ code }) => code);
  const result = typeName(type, first.wide);
  const bits = typeName("u32", first.wide);
  const maybeNan = args.filter((arg) => arg.type === "f32" && Number.isNaN(arg.known ?? Number.NaN));
  // WGSL leaves a comparison of floats with infinity undefined.
  const [left, right] = args.some(({ known = 0 }) => Math.abs(known) === Infinity) ? args.map(rank) : [a, b];
  switch (op) {
    case "add":
    case "sub":
    case "mul":
    case "and":
    case "or":
      return `${a} ${OPERATORS[op]} ${b}`;
    case "neg":
      return type === "f32" ? `bitcast<${result}>(${toBits(first)} ^ ${bits}(0x80000000u))` : `-${a}`;
    case "div":
      return type === "f32" ? `${a} / ${b}` : `select(${a} / ${b}, ${result}(), ${b} == ${result}())`;
    case "min":
    case "max":
      return maybeNan.reduce((code, arg) => `select(${code}, ${arg.code}, ${isNan(arg)})`, `${op}(${a}, ${b})`);
    case "abs":
    case "fma":
    case "sqrt":
    case "floor":
    case "ceil":
    case "trunc":
    case "round":
      return `${op}(${args.map(({ code }) => code)})`;
    case "xor":
      return `${a} ${type === "bool" ? "!=" : "^"} ${b}`;
    case "not":
      return `${type === "bool" ? "!" : "~"}${a}`;
    case "shl":
      return `${a} << ${bits}(${b})`;
    case "shr":
      return `${a} >> ${bits}(${b})`;
    case "ushr":
      return `bitcast<${result}>(${toBits(first)} >> ${bits}(${b}))`;
    case "eq":
    case "lt":
    case "le":
      return [`((${left}) ${OPERATORS[op]} (${right}))`, ...maybeNan.map((arg) => `!${isNan(arg)}`)].join(" & ");
    case "ne":
      return [`((${left}) != (${right}))`, ...maybeNan.map(isNan)].join(" | ");
    case "isNan":
      return isNan(first);
    case "select":
      return `select(${c}, ${b}, ${a})`;
    case "cast":
      return cast(first, type);
    case "bitcast":
      return `bitcast<${result}>(${a})`;
  }
}

function cast(value: Value, type: ScalarType): string {
  const result = typeName(type, value.wide);
  if (value.type !== "f32" || type === "f32") return `${result}(${value.code})`;
  if (type === "bool") return `${result}(${toBits(value)} & ${typeName("u32", value.wide)}(0x7fffffffu))`;
  // WGSL saturates at the largest float that fits, which is short of the largest integer.
  const tooLarge = `${value.code} >= ${typeName("f32", value.wide)}(2147483648.0)`;
  return `select(select(${result}(${value.code}), ${result}(2147483647), ${tooLarge}), ${result}(), ${isNan(value)})`;
}

const REDUCER_OPS = { sum: "add", prod: "mul", max: "max", min: "min" } as const;

/** The statement that folds a named value into an accumulator of the same width. */
export function accumulate(reducer: Reducer, accumulator: Value, code: string): string {
  const combined = primitive(REDUCER_OPS[reducer], accumulator.type, [accumulator, { ...accumulator, code }]);
  return `${accumulator.code} = ${combined};`;
}
