import {
  INTEGER_INSTRUCTIONS,
  type InstructionSet,
  type IntegerMnemonic,
  REGISTERS,
  VECTOR_INSTRUCTIONS,
  type VectorMnemonic,
} from "./instructions.ts";

export const [RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI] = [0, 1, 2, 3, 4, 5, 6, 7];

/** A place in the code, which is known once it has been bound. */
export interface Label {
  position?: number;
}

/** `[base + index + offset]`, or a place in the code. */
export type Memory =
  { readonly base: number; readonly index?: number; readonly offset: number } | { readonly label: Label };

/** A register by its number, or memory. */
export type Operand = number | Memory;

const [BREAKPOINT, NOP] = [0xcc, 0x90];

/** Writes x86-64 instructions. Integer ones are 32 bits wide unless they are `wide`. */
export class Assembler {
  readonly set: InstructionSet;
  readonly vectorBytes: number;
  /** Only the low byte of each counts. */
  readonly #bytes: number[] = [];
  /** Each is four bytes that will hold the distance from `end`, where their instruction ends, to a label. */
  readonly #references: { at: number; end: number; label: Label }[] = [];
  readonly #constants = new Map<string, { label: Label; lanes: readonly number[] }>();

  constructor(set: InstructionSet) {
    this.set = set;
    this.vectorBytes = 4 * REGISTERS[set].lanes;
  }

  bytes(...bytes: number[]): void {
    this.#bytes.push(...bytes);
  }

  bind(label: Label): void {
    label.position = this.#bytes.length;
  }

  align(multiple: number, filler = NOP): void {
    while (this.#bytes.length % multiple !== 0) this.#bytes.push(filler);
  }

  /** A vector that is stored after the code. */
  constant(lanes: readonly number[]): Memory {
    const key = lanes.join();
    const known = this.#constants.get(key) ?? { label: {}, lanes };
    this.#constants.set(key, known);
    return { label: known.label };
  }

  integer(mnemonic: IntegerMnemonic, register: number, other: Operand, wide = false): void {
    this.#legacy(INTEGER_INSTRUCTIONS[mnemonic], register, other, wide);
  }

  /** The same with a constant in place of the second operand. */
  immediate(
    mnemonic: Exclude<IntegerMnemonic, "lea" | "mov/store">,
    target: Operand,
    value: number,
    wide = false,
  ): void {
    if (mnemonic === "mov") this.#legacy([0xc7], 0, target, wide, 4);
    else if (mnemonic === "imul") this.#legacy([0x69], target as number, target, wide);
    else {
      const isByte = value === (value << 24) >> 24;
      this.#legacy([isByte ? 0x83 : 0x81], INTEGER_INSTRUCTIONS[mnemonic][0] >> 3, target, wide, isByte ? 1 : 4);
      if (isByte) {
        this.#bytes.push(value);
        return;
      }
    }
    this.#word(value);
  }

  /** Loads 64 bits. */
  address(register: number, value: number): void {
    this.#bytes.push(0x48 | (register >> 3), 0xb8 | (register & 7));
    this.#word(value % 2 ** 32);
    this.#word(Math.floor(value / 2 ** 32));
  }

  shift(mnemonic: "shl" | "shr" | "sar", target: Operand, bits: number): void {
    this.#legacy([0xc1], { shl: 4, shr: 5, sar: 7 }[mnemonic], target, false, 1);
    this.#bytes.push(bits & 31);
  }

  /** Divides eax, leaving the quotient there and the remainder in edx. */
  divide(divisor: Operand, signed: boolean): void {
    if (signed) this.#bytes.push(0x99);
    else this.integer("xor", RDX, RDX);
    this.#legacy([0xf7], signed ? 7 : 6, divisor, false);
  }

  moveIf(condition: number, register: number, source: Operand): void {
    this.#legacy([0x0f, 0x40 | condition], register, source, false);
  }

  /** Sets eax to 0 or 1. */
  setIf(condition: number): void {
    this.#legacy([0x0f, 0x90 | condition], 0, RAX, false);
    this.#legacy([0x0f, 0xb6], RAX, RAX, false);
  }

  /** Stores the low bits of edx. */
  storeNarrow(bits: 8 | 16, memory: Memory): void {
    if (bits === 16) this.#bytes.push(0x66);
    this.#legacy([bits === 16 ? 0x89 : 0x88], RDX, memory, false);
  }

  prefetch(memory: Memory): void {
    this.#legacy([0x0f, 0x18], 1, memory, false);
  }

  jump(label: Label, condition?: number): void {
    if (condition === undefined) this.#bytes.push(0xe9);
    else this.#bytes.push(0x0f, 0x80 | condition);
    this.#refer(label, 0);
  }

  /** Calls a label, or the address in a register. */
  call(target: Label | number): void {
    if (typeof target === "number") this.#legacy([0xff], 2, target, false);
    else {
      this.#bytes.push(0xe8);
      this.#refer(target, 0);
    }
  }

  return(): void {
    this.#bytes.push(0xc3);
  }

  /** Other code is slow while the upper halves of the vector registers are in use. */
  clearUpperHalves(): void {
    this.#bytes.push(0xc5, 0xf8, 0x77);
  }

  /** `operands` are in Intel's order. With a `mask` register, only its lanes are written. */
  vector(mnemonic: VectorMnemonic, operands: readonly Operand[], immediate?: number, mask = 0): void {
    const encoding = VECTOR_INSTRUCTIONS[mnemonic];
    const { prefix, map, positions } = encoding;
    const register = (encoding.extension ?? operands[positions.r]) as number;
    const second = (positions.v < 0 ? 0 : operands[positions.v]) as number;
    const other = operands[positions.m];
    const last = positions.i < 0 ? immediate : (operands[positions.i] as number) << 4;

    const registers = (~extensionsOf(register, other) & 7) << 5;
    const isEvex = this.set === "avx512" && !encoding.vex;
    assertEncodable(register, second, other, isEvex ? 32 : 16);
    if (isEvex) {
      const wide = encoding.doubles ? 0x80 : 0;
      const length = encoding.scalar ? 0 : 0x40;
      this.#bytes.push(0x62, registers | (~register & 16) | map, wide | ((~second & 15) << 3) | 4 | prefix);
      this.#bytes.push(length | ((~second & 16) >> 1) | mask);
    } else this.#bytes.push(0xc4, registers | map, ((~second & 15) << 3) | (encoding.scalar ? 0 : 4) | prefix);
    this.#bytes.push(encoding.opcode);
    // EVEX counts a one-byte offset in operands of the size that the instruction reads.
    const unit = !isEvex ? 1 : encoding.readsLane ? 4 : 64 / (encoding.parts ?? 1);
    this.#modRm(register, other, unit, last === undefined ? 0 : 1);
    if (last !== undefined) this.#bytes.push(last);
  }

  finish(): Uint8Array {
    for (const { label, lanes } of this.#constants.values()) {
      this.align(this.vectorBytes, BREAKPOINT);
      this.bind(label);
      for (const lane of lanes) this.#word(lane);
    }
    const code = new Uint8Array(this.#bytes);
    const words = new DataView(code.buffer);
    for (const { at, end, label } of this.#references) {
      if (label.position === undefined) throw new Error("machine code refers to a label that was never bound");
      words.setInt32(at, label.position - end, true);
    }
    return code;
  }

  #legacy(opcode: readonly number[], register: number, other: Operand, wide: boolean, following = 0): void {
    assertEncodable(register, 0, other, 16);
    const rex = (wide ? 8 : 0) | extensionsOf(register, other);
    if (rex) this.#bytes.push(0x40 | rex);
    for (let i = 0; i < opcode.length; i++) this.#bytes.push(opcode[i]);
    this.#modRm(register, other, 1, following);
  }

  /** `following` is how many bytes of the instruction come after this. */
  #modRm(register: number, other: Operand, unit: number, following: number): void {
    const middle = (register & 7) << 3;
    if (typeof other === "number") this.#bytes.push(0xc0 | middle | (other & 7));
    else if ("label" in other) {
      this.#bytes.push(middle | RBP);
      this.#refer(other.label, following);
    } else {
      const { base, index, offset } = other;
      const isShort = offset % unit === 0 && offset >= -128 * unit && offset < 128 * unit;
      // Without an offset, the numbers of rbp and r13 would mean the instruction pointer.
      const mode = offset === 0 && (base & 7) !== RBP ? 0 : isShort ? 0x40 : 0x80;
      if (index === undefined && (base & 7) !== RSP) this.#bytes.push(mode | middle | (base & 7));
      else this.#bytes.push(mode | middle | RSP, (((index ?? RSP) & 7) << 3) | (base & 7));
      if (mode === 0x40) this.#bytes.push(offset / unit);
      if (mode === 0x80) this.#word(offset);
    }
  }

  #refer(label: Label, following: number): void {
    const at = this.#bytes.length;
    this.#references.push({ at, end: at + 4 + following, label });
    this.#word(0);
  }

  #word(value: number): void {
    this.#bytes.push(value & 0xff, value >> 8, value >> 16, value >> 24);
  }
}

/** An operand that does not fit its field would be written as another one. */
function assertEncodable(register: number, second: number, other: Operand, count: number): void {
  const isInRange = typeof other === "object" ? "label" in other || other.index !== RSP : fits(other, count);
  if (isInRange && fits(register, count) && fits(second, count)) return;
  throw new Error(`no instruction takes the operands ${JSON.stringify([register, second, other])}`);
}

function fits(register: Operand, count: number): boolean {
  return typeof register === "number" && register >= 0 && register < count;
}

/** The bits R, X and B. For a register as the other operand, X is the bit that selects 16 to 31. */
function extensionsOf(register: number, other: Operand): number {
  const high = (register & 8) >> 1;
  if (typeof other === "number") return high | (other >> 3);
  return "label" in other ? high : high | (((other.index ?? 0) & 8) >> 2) | (other.base >> 3);
}
