import { type Effect, Expression, effect, type IntOp, type NarrowBits, type Op } from "./expression.ts";

export type IntLike = Int | number;

/** A 32-bit integer. Sizes and addresses are unsigned, and so are the plain names. */
export class Int extends Expression<"int"> {
  constructor(op: Op, args: readonly Expression[], number = 0) {
    super("int", op, args, number);
  }

  add(other: IntLike): Int {
    return other === 0 ? this : binary("add", this, other);
  }
  sub(other: IntLike): Int {
    return binary("sub", this, other);
  }
  mul(other: IntLike): Int {
    return other === 1 ? this : binary("mul", this, other);
  }
  div(other: IntLike): Int {
    return binary("div", this, other);
  }
  divSigned(other: IntLike): Int {
    return binary("divSigned", this, other);
  }
  rem(other: IntLike): Int {
    return binary("rem", this, other);
  }
  and(other: IntLike): Int {
    return binary("and", this, other);
  }
  or(other: IntLike): Int {
    return binary("or", this, other);
  }
  xor(other: IntLike): Int {
    return binary("xor", this, other);
  }
  shl(bits: IntLike): Int {
    return binary("shl", this, bits);
  }
  shr(bits: IntLike): Int {
    return binary("shr", this, bits);
  }
  shrSigned(bits: IntLike): Int {
    return binary("shrSigned", this, bits);
  }
  eq(other: IntLike): Int {
    return binary("eq", this, other);
  }
  ne(other: IntLike): Int {
    return binary("ne", this, other);
  }
  lt(other: IntLike): Int {
    return binary("lt", this, other);
  }
  ltSigned(other: IntLike): Int {
    return binary("ltSigned", this, other);
  }
  le(other: IntLike): Int {
    return binary("le", this, other);
  }
  leSigned(other: IntLike): Int {
    return binary("leSigned", this, other);
  }
  gt(other: IntLike): Int {
    return binary("gt", this, other);
  }
  ge(other: IntLike): Int {
    return binary("ge", this, other);
  }
  min(other: IntLike): Int {
    return this.lt(other).select(this, other);
  }
  /** `this ? ifTrue : ifFalse`, without a branch. */
  select(ifTrue: IntLike, ifFalse: IntLike): Int {
    return new Int("select", [int(ifTrue), int(ifFalse), this]);
  }
}

function binary(op: IntOp, a: Int, b: IntLike): Int {
  return new Int(op, [a, int(b)]);
}

export function int(value: IntLike): Int {
  return typeof value === "number" ? new Int("constant", [], value | 0) : value;
}

/**
 * An address in the processor's own width. An `Int` is an address too, counted from the start of the memory, which
 * machine code must add at each access. A pointer has it added once, and unlike an `Int` it does not wrap around.
 */
export class Pointer extends Expression<"pointer"> {
  constructor(op: Op, args: readonly Expression[], number = 0) {
    super("pointer", op, args, number);
  }

  add(bytes: IntLike): Pointer {
    return new Pointer("pointer.add", [this, int(bytes)]);
  }
}

export function pointer(address: Int): Pointer {
  return new Pointer("pointer.of", [address]);
}

export type Address = Int | Pointer;

/** In machine code, room for one vector that is the running function's own. */
export const SPARE_VECTOR = new Pointer("pointer.spare", []);

/** In bytes. It is 0 once the memory has all 4 GiB or is wide, and in machine code, which may prefetch any address. */
export const MEMORY_SIZE = new Int("memorySize", []).shl(16);

const at = (address: Address | number): Address => (typeof address === "number" ? int(address) : address);

export const i32 = {
  /** WebAssembly has no prefetch, so there it is a load, which must be inside the memory. */
  prefetch: (address: Address, offset = 0): Effect => effect("prefetch", [address], offset),
  load: (address: Address | number, offset = 0): Int => new Int("load", [at(address)], offset),
  store: (address: Address | number, value: IntLike, offset = 0): Effect =>
    effect("store", [at(address), int(value)], offset),
  /** Stores the low bits. */
  storeNarrow: (bits: NarrowBits, address: Address, value: Int): Effect => effect(`store${bits}`, [address, value]),
};

/** On an i32 in shared memory, in WebAssembly. `sub` gives the value from before. */
export const atomic = {
  load: (address: IntLike): Int => new Int("atomic.load", [int(address)]),
  sub: (address: IntLike, value: IntLike): Int => new Int("atomic.sub", [int(address), int(value)]),
  wakeOne: (address: IntLike): Effect => effect("atomic.wakeOne", [int(address), int(1)]),
};
