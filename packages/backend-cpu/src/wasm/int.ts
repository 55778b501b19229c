import { type Code, signed, unsigned } from "./encoding.ts";

export type IntLike = Int | number;

/** An i32 expression, evaluated wherever it is used. Sizes and addresses are unsigned, and so are the plain names. */
export class Int {
  readonly type = "i32";
  readonly code: Code;

  constructor(code: Code) {
    this.code = code;
  }

  add(other: IntLike): Int {
    return other === 0 ? this : this.#binary(0x6a, other);
  }
  sub(other: IntLike): Int {
    return this.#binary(0x6b, other);
  }
  mul(other: IntLike): Int {
    return other === 1 ? this : this.#binary(0x6c, other);
  }
  div(other: IntLike): Int {
    return this.#binary(0x6e, other);
  }
  divSigned(other: IntLike): Int {
    return this.#binary(0x6d, other);
  }
  rem(other: IntLike): Int {
    return this.#binary(0x70, other);
  }
  and(other: IntLike): Int {
    return this.#binary(0x71, other);
  }
  or(other: IntLike): Int {
    return this.#binary(0x72, other);
  }
  xor(other: IntLike): Int {
    return this.#binary(0x73, other);
  }
  shl(bits: IntLike): Int {
    return this.#binary(0x74, bits);
  }
  shr(bits: IntLike): Int {
    return this.#binary(0x76, bits);
  }
  shrSigned(bits: IntLike): Int {
    return this.#binary(0x75, bits);
  }
  eq(other: IntLike): Int {
    return this.#binary(0x46, other);
  }
  ne(other: IntLike): Int {
    return this.#binary(0x47, other);
  }
  lt(other: IntLike): Int {
    return this.#binary(0x49, other);
  }
  ltSigned(other: IntLike): Int {
    return this.#binary(0x48, other);
  }
  le(other: IntLike): Int {
    return this.#binary(0x4d, other);
  }
  leSigned(other: IntLike): Int {
    return this.#binary(0x4c, other);
  }
  gt(other: IntLike): Int {
    return this.#binary(0x4b, other);
  }
  ge(other: IntLike): Int {
    return this.#binary(0x4f, other);
  }
  min(other: IntLike): Int {
    return this.lt(other).select(this, other);
  }
  /** `this ? ifTrue : ifFalse`, without a branch. */
  select(ifTrue: IntLike, ifFalse: IntLike): Int {
    return new Int([int(ifTrue).code, int(ifFalse).code, this.code, 0x1b]);
  }

  #binary(opcode: number, other: IntLike): Int {
    return new Int([this.code, int(other).code, opcode]);
  }
}

export function int(value: IntLike): Int {
  return typeof value === "number" ? new Int([0x41, signed(value | 0)]) : value;
}

/** What follows the opcode of a load or store: no promise of alignment, and a constant offset. */
export function memoryOperand(offset: number): Code {
  return [0, unsigned(offset)];
}

/** In bytes. It is 0 once the memory has all 4 GiB. */
export const MEMORY_SIZE = new Int([0x3f, 0]).shl(16);

export const i32 = {
  /** WebAssembly has no prefetch, but an engine must keep a load that could trap. */
  touch: (address: Int): Code => [i32.load(address).code, 0x1a],
  load: (address: IntLike, offset = 0): Int => new Int([int(address).code, 0x28, memoryOperand(offset)]),
  store: (address: IntLike, value: IntLike, offset = 0): Code => [
    int(address).code,
    int(value).code,
    0x36,
    memoryOperand(offset),
  ],
};

/** Unlike other accesses, these must state their alignment. */
const ALIGNED = [2, 0];

/** On an i32 in shared memory. `sub` gives the value from before. */
export const atomic = {
  load: (address: IntLike): Int => new Int([int(address).code, 0xfe, 0x10, ALIGNED]),
  sub: (address: IntLike, value: IntLike): Int => new Int([int(address).code, int(value).code, 0xfe, 0x25, ALIGNED]),
  wakeOne: (address: IntLike): Code => [int(address).code, int(1).code, 0xfe, 0x00, ALIGNED, 0x1a],
};
