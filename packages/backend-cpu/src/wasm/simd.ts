import { type Code, unsigned } from "./encoding.ts";
import { Int, type IntLike, int, memoryOperand } from "./int.ts";

/** A v128 expression, evaluated wherever it is used. */
export interface Vec {
  readonly type: "v128";
  readonly code: Code;
}

/** 32-bit lanes in a vector. */
export const LANES = 4;
export const VECTOR_BYTES = 16;

type Four<T> = readonly [T, T, T, T];

const opcode = (number: number): Code => [0xfd, unsigned(number)];
const vec = (...code: Code[]): Vec => ({ type: "v128", code });

function operator(number: number): (...operands: Vec[]) => Vec {
  return (...operands) => vec(...operands.map(({ code }) => code), opcode(number));
}

function shift(number: number): (value: Vec, bits: IntLike) => Vec {
  return (value, bits) => vec(value.code, int(bits).code, opcode(number));
}

function loader(number: number): (address: Int, offset?: number) => Vec {
  return (address, offset = 0) => vec(address.code, opcode(number), memoryOperand(offset));
}

export const v128 = {
  load: loader(0x00),
  loadSplat: loader(0x09),
  /** One lane from each address. */
  gather: ([first, ...others]: readonly Int[]): Vec =>
    others.reduce(
      (lanes, address, i) => vec(address.code, lanes.code, opcode(0x56), memoryOperand(0), i + 1),
      loader(0x5c)(first),
    ),
  store: (address: Int, value: Vec, offset = 0): Code => [
    address.code,
    value.code,
    opcode(0x0b),
    memoryOperand(offset),
  ],
  storeLane: (address: Int, value: Vec, lane: number, offset = 0): Code => [
    address.code,
    value.code,
    opcode(0x5a),
    memoryOperand(offset),
    lane,
  ],
  /** Picks 32-bit lanes: 0 to 3 from `a`, 4 to 7 from `b`. */
  shuffle: (a: Vec, b: Vec, lanes: Four<number>): Vec =>
    vec(a.code, b.code, opcode(0x0d), ...lanes.map((lane) => [0, 1, 2, 3].map((byte) => 4 * lane + byte))),
  not: operator(0x4d),
  and: operator(0x4e),
  andNot: operator(0x4f),
  or: operator(0x50),
  xor: operator(0x51),
  /** `(ifSet, ifClear, mask)`. */
  bitselect: operator(0x52),
};

export const i32x4 = {
  constant: (...lanes: Four<number>): Vec => vec(opcode(0x0c), [...new Uint8Array(Int32Array.from(lanes).buffer)]),
  splat: (value: IntLike): Vec => vec(int(value).code, opcode(0x11)),
  lane: (value: Vec, lane: number): Int => new Int([value.code, opcode(0x1b), lane]),
  allTrue: (value: Vec): Int => new Int([value.code, opcode(0xa3)]),
  eq: operator(0x37),
  ne: operator(0x38),
  lt: operator(0x39),
  le: operator(0x3d),
  abs: operator(0xa0),
  neg: operator(0xa1),
  shl: shift(0xab),
  shr: shift(0xac),
  ushr: shift(0xad),
  add: operator(0xae),
  sub: operator(0xb1),
  mul: operator(0xb5),
  min: operator(0xb6),
  max: operator(0xb8),
  fromF32: operator(0xf8),
  /** Fills the low two lanes. */
  fromF64: operator(0xfc),
};

export const f32x4 = {
  eq: operator(0x41),
  ne: operator(0x42),
  lt: operator(0x43),
  le: operator(0x45),
  ceil: operator(0x67),
  floor: operator(0x68),
  trunc: operator(0x69),
  nearest: operator(0x6a),
  abs: operator(0xe0),
  neg: operator(0xe1),
  sqrt: operator(0xe3),
  add: operator(0xe4),
  sub: operator(0xe5),
  mul: operator(0xe6),
  div: operator(0xe7),
  /** `b < a ? b : a`: one instruction on x86, where the IEEE form takes eight. */
  pmin: operator(0xea),
  /** `a < b ? b : a`. */
  pmax: operator(0xeb),
  fromI32: operator(0xfa),
  /** Fills the low two lanes. */
  fromF64: operator(0x5e),
};

/** Conversions read the low two lanes. */
export const f64x2 = {
  add: operator(0xf0),
  mul: operator(0xf2),
  div: operator(0xf3),
  fromF32: operator(0x5f),
  fromI32: operator(0xfe),
};

export const relaxed = {
  madd: operator(0x105),
  laneselect: operator(0x10b),
};

export const ZERO = i32x4.constant(0, 0, 0, 0);
export const LANE_NUMBERS = i32x4.constant(0, 1, 2, 3);

/** The vector and its high half moved down, for conversions that read two lanes. */
export function halves(value: Vec): Vec[] {
  return [value, v128.shuffle(value, value, [2, 3, 2, 3])];
}

export function joinHalves([low, high]: readonly Vec[]): Vec {
  return v128.shuffle(low, high, [0, 1, 4, 5]);
}
