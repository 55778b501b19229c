import { PAGE_BYTES } from "../codegen/memory-map.ts";
import { type Assembler, type Memory, type Operand, RAX, RCX, RDX } from "./assembler.ts";
import { type FlatFunction, HEAP, type Input, type Operation } from "./flatten.ts";
import { type Frame, HEAP_REGISTER } from "./frame.ts";

const ARITHMETIC = { add: "add", sub: "sub", mul: "imul", and: "and", or: "or", xor: "xor" } as const;
const SHIFTS = { shl: "shl", shr: "shr", shrSigned: "sar" } as const;

/** Writes a function's operations on integers and pointers. An integer's register has zeros in its upper half. */
export class IntegerCode {
  readonly #code: Assembler;
  readonly #frame: Frame;
  readonly #types: FlatFunction["types"];

  constructor(code: Assembler, frame: Frame, { types }: FlatFunction) {
    this.#code = code;
    this.#frame = frame;
    this.#types = types;
  }

  write({ op, result, inputs, source, condition = 0 }: Operation): void {
    const code = this.#code;
    const { 0: a, 1: b, 2: c, 3: d } = inputs;
    const place = result < 0 ? undefined : this.#frame.placeOf(result);
    const target = typeof place === "number" ? place : RAX;
    let holder = target;
    switch (op) {
      case "move":
        if (typeof place === "number") this.#load(target, a);
        else holder = this.inRegister(a, RAX);
        break;
      case "load":
        code.integer("mov", target, this.memory(a, b, source?.number));
        break;
      case "store":
        code.integer("mov/store", this.inRegister(c, RDX), this.memory(a, b, source?.number));
        return;
      case "store8":
      case "store16":
        this.#load(RDX, c);
        code.storeNarrow(op === "store8" ? 8 : 16, this.memory(a, b, source?.number));
        return;
      case "prefetch":
        code.prefetch(this.memory(a, b, source?.number));
        return;
      case "pointer.of":
      case "pointer.add":
        code.integer("lea", target, op === "pointer.of" ? this.memory(HEAP, a) : this.memory(a, b), true);
        break;
      case "pointer.page":
        this.#load(target, a);
        code.immediate("imul", target, PAGE_BYTES, true);
        code.integer("add", target, HEAP_REGISTER, true);
        break;
      case "pointer.spare":
        code.integer("lea", target, this.#frame.spareVector, true);
        break;
      case "eq":
        this.compare(a, b);
        code.setIf(condition);
        holder = RAX;
        break;
      case "select":
        this.compare(a, b);
        this.#load(RAX, d);
        code.moveIf(condition, RAX, this.#operand(c, RCX));
        holder = RAX;
        break;
      case "div":
      case "divSigned":
      case "rem":
        this.#load(RAX, a);
        code.divide(this.#operand(b, RCX), op === "divSigned");
        holder = op === "rem" ? RDX : RAX;
        break;
      case "shl":
      case "shr":
      case "shrSigned":
        this.#load(target, a);
        if (typeof b !== "number") code.shift(SHIFTS[op], target, b.number);
        else code.vector(`${SHIFTS[op]}x`, [target, target, this.inRegister(b, RCX)]);
        break;
      default: {
        const mnemonic = ARITHMETIC[op as keyof typeof ARITHMETIC];
        if (!mnemonic) throw new Error(`there is no machine code for ${op}`);
        this.#load(target, a);
        if (typeof b === "number") code.integer(mnemonic, target, this.#frame.placeOf(b));
        else code.immediate(mnemonic, target, b.number);
      }
    }
    this.set(result, holder);
  }

  /** Gives a variable the value in a register. */
  set(variable: number, register: number): void {
    const place = this.#frame.placeOf(variable);
    if (place !== register) this.#code.integer("mov/store", register, place, this.#types[variable] === "pointer");
  }

  compare(a: Input, b: Input): void {
    const left = this.inRegister(a, RAX);
    if (typeof b === "number") this.#code.integer("cmp", left, this.#frame.placeOf(b));
    else this.#code.immediate("cmp", left, b.number);
  }

  /** It may use rax and rcx. */
  memory(base: Input, index: Input, offset = 0): Memory {
    const start = base === HEAP ? HEAP_REGISTER : this.inRegister(base, RAX);
    // A constant index goes in the offset, which is signed, unless it is an address in the memory's upper half.
    const isSmall =
      typeof index !== "number" && (base !== HEAP || index.number >= 0) && index.number + offset < 2 ** 31;
    return isSmall
      ? { base: start, offset: index.number + offset }
      : { base: start, index: this.inRegister(index, RCX), offset };
  }

  /** Its own register, or else `scratch` after loading it. */
  inRegister(input: Input, scratch: number): number {
    const place = typeof input === "number" ? this.#frame.placeOf(input) : undefined;
    if (typeof place === "number") return place;
    this.#load(scratch, input);
    return scratch;
  }

  #operand(input: Input, scratch: number): Operand {
    return typeof input === "number" ? this.#frame.placeOf(input) : this.inRegister(input, scratch);
  }

  /** It leaves the flags alone. */
  #load(register: number, input: Input): void {
    if (typeof input !== "number") this.#code.immediate("mov", register, input.number);
    else if (this.#frame.placeOf(input) !== register) {
      this.#code.integer("mov", register, this.#frame.placeOf(input), this.#types[input] === "pointer");
    }
  }
}
