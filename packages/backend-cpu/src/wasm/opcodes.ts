import type { Expression, ForLane, IntOp, LaneOp } from "../builder/expression.ts";
import { MIN_LANES } from "../builder/vector.ts";
import { type Code, signed, unsigned } from "./encoding.ts";

// biome-ignore format: a table
const SCALAR: Record<IntOp | "select" | "pointer.add", number> = {
  eq: 0x46, ne: 0x47, ltSigned: 0x48, lt: 0x49, gt: 0x4b, leSigned: 0x4c, le: 0x4d, ge: 0x4f,
  add: 0x6a, sub: 0x6b, mul: 0x6c, divSigned: 0x6d, div: 0x6e, rem: 0x70,
  and: 0x71, or: 0x72, xor: 0x73, shl: 0x74, shrSigned: 0x75, shr: 0x76,
  select: 0x1b, "pointer.add": 0x6a,
};

// biome-ignore format: a table
const VECTOR: Record<LaneOp | "i32v.splat" | "i32v.allTrue", number> = {
  "vec.not": 0x4d, "vec.and": 0x4e, "vec.andNot": 0x4f, "vec.or": 0x50, "vec.xor": 0x51,
  "vec.select": 0x52, "vec.relaxedSelect": 0x10b,
  "i32v.splat": 0x11, "i32v.allTrue": 0xa3, "i32v.eq": 0x37, "i32v.ne": 0x38, "i32v.lt": 0x39, "i32v.le": 0x3d,
  "i32v.abs": 0xa0, "i32v.neg": 0xa1, "i32v.add": 0xae, "i32v.sub": 0xb1, "i32v.mul": 0xb5,
  "i32v.min": 0xb6, "i32v.max": 0xb8, "i32v.fromF32": 0xf8, "i32v.fromF64": 0xfc,
  "f32v.eq": 0x41, "f32v.ne": 0x42, "f32v.lt": 0x43, "f32v.le": 0x45,
  "f32v.ceil": 0x67, "f32v.floor": 0x68, "f32v.trunc": 0x69, "f32v.nearest": 0x6a,
  "f32v.abs": 0xe0, "f32v.neg": 0xe1, "f32v.sqrt": 0xe3, "f32v.add": 0xe4, "f32v.sub": 0xe5, "f32v.mul": 0xe6,
  "f32v.div": 0xe7, "f32v.pmin": 0xea, "f32v.pmax": 0xeb, "f32v.fma": 0x105, "f32v.fromI32": 0xfa, "f32v.fromF64": 0x5e,
  "f64v.add": 0xf0, "f64v.mul": 0xf2, "f64v.div": 0xf3, "f64v.fromF32": 0x5f, "f64v.fromI32": 0xfe,
};

const [GET, CONSTANT, DROP] = [0x20, 0x41, 0x1a];
const I64 = { constant: 0x42, add: 0x7c, shl: 0x86, fromSigned: 0xac, fromUnsigned: 0xad };
const simd = (opcode: number): Code => [0xfd, unsigned(opcode)];
/** Atomic accesses must state their alignment. The others promise none. */
const atomically = (opcode: number): Code => [0xfe, opcode, 2, 0];
const eachLane = (value: ForLane): number[] => Array.from({ length: MIN_LANES }, (_, lane) => value(lane, MIN_LANES));

/** If `wide`, the memory has 64-bit addresses, and the expression's accesses are all through pointers. */
export function encodeExpression(expression: Expression, wide: boolean): Code {
  const operands = expression.args.map((arg) => encodeExpression(arg, wide));
  if (wide && expression.op === "prefetch") return [];
  return [operands, (wide && wideInstructionOf(expression)) || instructionOf(expression)];
}

function wideInstructionOf({ op, args }: Expression): Code | undefined {
  if (op === "pointer.of") return I64.fromUnsigned;
  if (op === "pointer.page") return [I64.fromUnsigned, I64.constant, 16, I64.shl];
  if (op === "pointer.add") return [args[1].op === "constant" ? I64.fromSigned : I64.fromUnsigned, I64.add];
  return op === "memorySize" ? [CONSTANT, 0] : undefined;
}

/** Moves the low bytes of the lanes together, by a swizzle. */
function lowBytes(count: number): Code {
  const sources = Array.from({ length: 16 }, (_, i) => (4 * Math.floor(i / count) + (i % count)) % 16);
  return [simd(0x0c), sources, simd(0x0e)];
}

function instructionOf({ op, number, forLane = (): number => 0 }: Expression): Code {
  const offset = [0, unsigned(number)];
  switch (op) {
    case "variable":
      return [GET, unsigned(number)];
    case "constant":
      return [CONSTANT, signed(number)];
    case "pointer.of":
      return [];
    case "memorySize":
      return [0x3f, 0];
    case "load":
      return [0x28, offset];
    case "prefetch":
      // An engine must keep a load that could trap.
      return [0x28, offset, DROP];
    case "store":
    case "store8":
    case "store16":
      return [{ store: 0x36, store8: 0x3a, store16: 0x3b }[op], offset];
    case "atomic.load":
      return atomically(0x10);
    case "atomic.sub":
      return atomically(0x25);
    case "atomic.wakeOne":
      return [atomically(0x00), DROP];
    case "vec.constant":
      return [simd(0x0c), [...new Uint8Array(Int32Array.from(eachLane(forLane)).buffer)]];
    case "vec.shuffle":
      return [simd(0x0d), eachLane(forLane).map((lane) => [0, 1, 2, 3].map((byte) => 4 * lane + byte))];
    case "vec.load":
    case "vec.loadSplat":
    case "vec.loadFirst":
    case "vec.store":
      return [simd({ "vec.load": 0x00, "vec.loadSplat": 0x09, "vec.loadFirst": 0x5c, "vec.store": 0x0b }[op]), offset];
    case "vec.load8":
      return [simd(0x5c), offset, simd(0x89), simd(0xa9)];
    case "vec.load16":
      return [simd(0x04), offset];
    case "vec.store8":
      return [lowBytes(1), simd(0x5a), offset, 0];
    case "vec.store16":
      return [lowBytes(2), simd(0x5b), offset, 0];
    case "vec.loadLane":
    case "vec.storeLane":
      return [simd(op === "vec.loadLane" ? 0x56 : 0x5a), offset, forLane(0, MIN_LANES)];
    case "i32v.lane":
      return [simd(0x1b), number];
    case "i32v.shl":
    case "i32v.shr":
    case "i32v.ushr":
      return [CONSTANT, signed(number), simd({ "i32v.shl": 0xab, "i32v.shr": 0xac, "i32v.ushr": 0xad }[op])];
    case "pointer.spare":
    case "f32v.addPairs":
    case "vec.loadFloat16":
    case "vec.loadRepeated2":
    case "vec.loadRepeated4":
    case "vec.storeMasked":
      throw new Error(`WebAssembly has no ${op}`);
    default:
      return op in SCALAR ? SCALAR[op as IntOp] : simd(VECTOR[op as LaneOp]);
  }
}
