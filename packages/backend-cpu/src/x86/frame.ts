import { type Assembler, type Memory, type Operand, RBP, RBX, RDI, RSI, RSP } from "./assembler.ts";
import type { FlatFunction } from "./flatten.ts";
import { REGISTERS } from "./instructions.ts";
import { assignRegisters, type Lifetime, lifetimesOf } from "./registers.ts";

/** Holds the address of the memory's start in all generated code. rax, rcx and rdx are for one operation's own use. */
export const HEAP_REGISTER = 15;
export const INTEGER_REGISTERS = [RBX, RSI, RDI, RBP, 8, 9, 10, 11, 12, 13, 14];

/** At a call, the stack pointer is a multiple of this, and the arguments are the words that it points to. */
export const STACK_ALIGNMENT = 64;
export const MAX_ARGUMENTS = 32;
const RETURN_ADDRESS_BYTES = 8;

/**
 * Where a function's variables are. A function keeps its caller's integer registers, but no vector register.
 *
 *     arguments of its calls | a spare vector | vectors | integers | saved registers | return address | its arguments
 */
export class Frame {
  /** Two vector registers for one operation's own use. They are only set aside if an operand can be in memory. */
  readonly scratchVectors: readonly number[];
  readonly spareVector: Memory = { base: RSP, offset: 4 * MAX_ARGUMENTS };
  readonly #places: Operand[];
  readonly #saved: [register: number, slot: Memory][];
  readonly #parameters: [variable: number, place: Operand][] = [];
  readonly #bytes: number;

  constructor(fn: FlatFunction, code: Assembler) {
    this.#places = new Array(fn.types.length).fill(undefined);
    const lifetimes = lifetimesOf(fn);
    const vectors = lifetimes.filter(({ variable }) => fn.types[variable] === "vector");
    const integers = lifetimes.filter(({ variable }) => fn.types[variable] !== "vector");
    const calls: number[] = [];
    let readsMemory = false;
    fn.operations.forEach(({ op, inputs }, time) => {
      if (op === "call") calls.push(time);
      readsMemory ||= op === "vec.shuffle" || (op !== "move" && inputs.some(isVectorConstant));
    });
    const unbroken = vectors.filter(({ first, last }) => !calls.some((time) => first < time && time < last));
    const all = Array.from({ length: REGISTERS[code.set].vectors }, (_, register) => register);
    if (!readsMemory) assignRegisters(unbroken, all);
    this.scratchVectors = readsMemory || vectors.some(isSpilled) ? all.splice(-2) : [];
    if (this.scratchVectors.length > 0) assignRegisters(unbroken, all);
    assignRegisters(integers, INTEGER_REGISTERS);
    lifetimes.forEach(({ variable, register }) => {
      if (register >= 0) this.#places[variable] = register;
    });

    let top = 4 * MAX_ARGUMENTS + STACK_ALIGNMENT;
    const slot = (bytes: number): Memory => {
      top += bytes;
      return { base: RSP, offset: top - bytes };
    };
    // Slots are shared as registers are, or a long function's frame could outgrow the stack.
    const spilled = vectors.filter(isSpilled);
    const slots: Memory[] = [];
    assignRegisters(spilled, [...spilled.keys()]);
    for (const { variable, register } of spilled) {
      slots[register] ??= slot(code.vectorBytes);
      this.#places[variable] = slots[register];
    }
    for (const { variable } of integers.filter(isSpilled)) {
      if (variable >= fn.parameterCount) this.#places[variable] = slot(8);
    }
    const changed = new Set(integers.map(({ register }) => register));
    this.#saved = [...changed].filter((register) => register >= 0).map((register) => [register, slot(8)]);
    this.#bytes = Math.ceil((top + RETURN_ADDRESS_BYTES) / STACK_ALIGNMENT) * STACK_ALIGNMENT - RETURN_ADDRESS_BYTES;
    for (let variable = 0; variable < fn.parameterCount; variable++) {
      const given = { base: RSP, offset: this.#bytes + RETURN_ADDRESS_BYTES + 4 * variable };
      if (this.#places[variable] === undefined) this.#places[variable] = given;
      else this.#parameters.push([variable, given]);
    }
  }

  placeOf(variable: number): Operand {
    return this.#places[variable];
  }

  enter(code: Assembler): void {
    code.immediate("sub", RSP, this.#bytes, true);
    for (const [register, slot] of this.#saved) code.integer("mov/store", register, slot, true);
    for (const [variable, given] of this.#parameters) code.integer("mov", this.#places[variable] as number, given);
  }

  leave(code: Assembler): void {
    for (const [register, slot] of this.#saved) code.integer("mov", register, slot, true);
    code.immediate("add", RSP, this.#bytes, true);
    code.return();
  }
}

function isSpilled({ register }: Lifetime): boolean {
  return register < 0;
}

function isVectorConstant(input: FlatFunction["operations"][number]["inputs"][number]): boolean {
  return typeof input !== "number" && input.type === "vector";
}
