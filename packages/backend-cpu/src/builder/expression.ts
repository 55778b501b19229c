/** Operations on 32-bit integers. The plain names are unsigned. A comparison gives 0 or 1. */
export type IntOp =
  | "add"
  | "sub"
  | "mul"
  | "div"
  | "divSigned"
  | "rem"
  | "and"
  | "or"
  | "xor"
  | "shl"
  | "shr"
  | "shrSigned"
  | "eq"
  | "ne"
  | "lt"
  | "ltSigned"
  | "le"
  | "leSigned"
  | "gt"
  | "ge";

/** Operations on every lane of their vectors. A comparison gives a mask: all ones or all zeros. */
export type LaneOp =
  | `vec.${"not" | "and" | "andNot" | "or" | "xor" | "select" | "relaxedSelect"}`
  | `i32v.${"eq" | "ne" | "lt" | "le" | "abs" | "neg" | "add" | "sub" | "mul" | "min" | "max" | "fromF32" | "fromF64"}`
  | `f32v.${"eq" | "ne" | "lt" | "le" | "ceil" | "floor" | "trunc" | "nearest" | "abs" | "neg" | "sqrt"}`
  | `f32v.${"add" | "sub" | "mul" | "div" | "pmin" | "pmax" | "fma" | "fromI32" | "fromF64"}`
  | `f64v.${"add" | "mul" | "div" | "fromF32" | "fromI32"}`;

/** The widths of elements that take less of memory than of a lane. */
export type NarrowBits = 8 | 16;

export type Op =
  | IntOp
  | LaneOp
  | "variable"
  | "constant"
  | "select"
  | "load"
  | `store${"" | NarrowBits}`
  | "prefetch"
  | "memorySize"
  | "inSegment"
  | `pointer.${"of" | "add" | "page" | "spare"}`
  | `atomic.${"load" | "sub" | "wakeOne"}`
  | `vec.${"constant" | "shuffle" | "load" | "loadSplat" | "loadFirst" | "loadLane" | "store" | "storeLane" | "storeMasked"}`
  | `vec.${"load" | "store"}${NarrowBits}`
  | "f32v.addPairs"
  | "vec.lookUp"
  | "vec.loadFloat16"
  | `vec.loadRepeated${2 | 4}`
  | `i32v.${"splat" | "lane" | "allTrue" | "shl" | "shr" | "ushr"}`;

const accesses = new Map<Op, boolean>();

/** Whether its first operand is an address. */
export function isAccess(op: Op): boolean {
  return accesses.get(op) ?? (accesses.set(op, /load|store|prefetch|atomic/.test(op)).get(op) as boolean);
}

/** What goes in a lane, for vectors of any width. */
export type ForLane = (lane: number, lanes: number) => number;

/**
 * A tree of operations, evaluated wherever it is used. It says nothing of an instruction set: `wasm` and `x86` each
 * have a table that turns it into theirs.
 */
export class Expression<
  Type extends "int" | "pointer" | "vector" | "effect" = "int" | "pointer" | "vector" | "effect",
> {
  // Only declared, or each of very many expressions would have its fields set twice.
  declare readonly type: Type;
  declare readonly op: Op;
  declare readonly args: readonly Expression[];
  /** A variable's number, a constant's value, an access's offset in bytes, or a shift's bits. */
  declare readonly number: number;
  /** A vector constant's values, the sources of a shuffle's lanes, or the lane that is accessed. */
  declare readonly forLane: ForLane | undefined;

  constructor(type: Type, op: Op, args: readonly Expression[], number = 0, forLane?: ForLane) {
    this.type = type;
    this.op = op;
    this.args = args;
    this.number = number;
    this.forLane = forLane;
  }
}

/** An operation that is done for what it does to memory. */
export type Effect = Expression<"effect">;

export function effect(op: Op, args: readonly Expression[], offset = 0, forLane?: ForLane): Effect {
  return new Expression("effect", op, args, offset, forLane);
}
