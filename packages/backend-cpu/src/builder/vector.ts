import { type Effect, Expression, effect, type ForLane, type LaneOp, type NarrowBits, type Op } from "./expression.ts";
import { type Address, Int, type IntLike, int } from "./int.ts";

/** As many 32-bit lanes as the target's vectors have. */
export type Vec = Expression<"vector">;

/** The lanes of WebAssembly, and so the fewest that a target has. */
export const MIN_LANES = 4;

function vector(op: Op, args: readonly Expression[], number = 0, forLane?: ForLane): Vec {
  return new Expression("vector", op, args, number, forLane);
}

type NameIn<Family extends string, All = LaneOp> = All extends `${Family}.${infer Name}` ? Name : never;

function operators<Family extends "vec" | "i32v" | "f32v" | "f64v", const Name extends NameIn<Family>>(
  family: Family,
  names: readonly Name[],
): Record<Name, (...operands: Vec[]) => Vec> {
  const entries = names.map((name) => {
    const op = `${family}.${name}` as Op;
    return [name, (...operands: Vec[]): Vec => vector(op, operands)];
  });
  return Object.fromEntries(entries);
}

export const vec = {
  /** `select` takes `(ifTrue, ifFalse, mask)`, and `andNot` is `a & ~b`. */
  ...operators("vec", ["not", "and", "andNot", "or", "xor", "select", "relaxedSelect"]),
  /** Each lane's bits. */
  constant: (bits: ForLane): Vec => vector("vec.constant", [], 0, bits),
  /** Picks each lane from those of `a`, which count first, and of `b`. */
  shuffle: (a: Vec, b: Vec, source: ForLane): Vec => vector("vec.shuffle", [a, b], 0, source),
  /** Each lane picks one of the table's by its low bits. In machine code only. */
  lookUp: (indices: Vec, table: Vec): Vec => vector("vec.lookUp", [indices, table]),
  load: (address: Address, offset = 0): Vec => vector("vec.load", [address], offset),
  loadSplat: (address: Address, offset = 0): Vec => vector("vec.loadSplat", [address], offset),
  store: (address: Address, value: Vec, offset = 0): Effect => effect("vec.store", [address, value], offset),
  /** An element for each lane, with zeros above. */
  loadNarrow: (bits: NarrowBits, address: Address, offset = 0): Vec => vector(`vec.load${bits}`, [address], offset),
  /** Above its element, each lane must have zeros. */
  storeNarrow: (bits: NarrowBits, address: Address, value: Vec, offset = 0): Effect =>
    effect(`vec.store${bits}`, [address, value], offset),
  /** In machine code only. */
  loadFloat16: (address: Address, offset = 0): Vec => vector("vec.loadFloat16", [address], offset),
  /** So many neighbours, again and again across the vector. In machine code only. */
  loadRepeated: (count: 2 | 4, address: Address): Vec => vector(`vec.loadRepeated${count}`, [address]),
  /** Machine code stores only lane 0 this way. */
  storeLane: (address: Address, value: Vec, lane: number): Effect =>
    effect("vec.storeLane", [address, value], 0, () => lane),
  /** In machine code only. */
  storeMasked: (address: Address, value: Vec, mask: Vec): Effect => effect("vec.storeMasked", [address, value, mask]),
  /** One lane from each address, in WebAssembly only. */
  gather: ([first, ...others]: readonly Int[]): Vec =>
    others.reduce(
      (lanes, address, i) => vector("vec.loadLane", [address, lanes], 0, () => i + 1),
      vector("vec.loadFirst", [first]),
    ),
};

export const i32v = {
  /** `fromF32` saturates, and `fromF64` fills the low half. */
  ...operators("i32v", ["eq", "ne", "lt", "le", "abs", "neg", "add", "sub", "mul", "min", "max", "fromF32", "fromF64"]),
  splat: (value: IntLike): Vec => vector("i32v.splat", [int(value)]),
  /** Machine code reads only lane 0 this way. */
  lane: (value: Vec, lane: number): Int => new Int("i32v.lane", [value], lane),
  /** Of a mask. */
  allTrue: (mask: Vec): Int => new Int("i32v.allTrue", [mask]),
  shl: (value: Vec, bits: number): Vec => vector("i32v.shl", [value], bits & 31),
  shr: (value: Vec, bits: number): Vec => vector("i32v.shr", [value], bits & 31),
  ushr: (value: Vec, bits: number): Vec => vector("i32v.ushr", [value], bits & 31),
};

/**
 * `pmin` is `b < a ? b : a` and `pmax` is `a < b ? b : a`: one instruction on x86, where the IEEE forms take eight.
 * `fma` needs relaxed SIMD in WebAssembly. `fromF64` fills the low half.
 */
export const f32v = {
  ...operators("f32v", [
    "eq",
    "ne",
    "lt",
    "le",
    "ceil",
    "floor",
    "trunc",
    "nearest",
    "abs",
    "neg",
    "sqrt",
    "add",
    "sub",
    "mul",
    "div",
    "pmin",
    "pmax",
    "fma",
    "fromI32",
    "fromF64",
  ]),
  /** Like `fma`, on the two bfloat16 in each lane of `a` and `b`. Only with AVX512-BF16. */
  addPairs: (a: Vec, b: Vec, sum: Vec): Vec => vector("f32v.addPairs", [a, b, sum]),
};

/** Conversions read the low half. */
export const f64v = operators("f64v", ["add", "mul", "div", "fromF32", "fromI32"]);

export const ZERO = vec.constant(() => 0);
export const LANE_NUMBERS = vec.constant((lane) => lane);

/** The `count` lanes from lane `count` on, in every group of as many. */
export function upper(value: Vec, count: number): Vec {
  return vec.shuffle(value, value, (lane) => count + (lane % count));
}

/** The vector and its high half moved down, for conversions that read half of one. */
export function halves(value: Vec): Vec[] {
  return [value, vec.shuffle(value, value, (lane, lanes) => lane | (lanes / 2))];
}

export function joinHalves([low, high]: readonly Vec[]): Vec {
  return vec.shuffle(low, high, (lane, lanes) => (lane < lanes / 2 ? lane : lane + lanes / 2));
}
