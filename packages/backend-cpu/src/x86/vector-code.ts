import type { Expression, ForLane, Op } from "../builder/expression.ts";
import { type Assembler, type Operand, RAX, RDX } from "./assembler.ts";
import { shuffleInstruction } from "./expansions.ts";
import type { Input, Operation } from "./flatten.ts";
import type { Frame } from "./frame.ts";
import { CONDITIONS, type VectorMnemonic } from "./instructions.ts";
import type { IntegerCode } from "./integer-code.ts";

interface Choice {
  readonly mnemonic: VectorMnemonic;
  readonly immediate?: number;
  /** Whether the instruction takes the operands in the other order. */
  readonly swaps?: boolean;
  /** Whether in AVX-512 it writes a mask register. */
  readonly compares?: boolean;
}

const plain = (mnemonic: VectorMnemonic, more?: Omit<Choice, "mnemonic">): Choice => ({ mnemonic, ...more });
const comparing = (immediate: number): Choice => plain("vcmpps", { immediate, compares: true });
/** The 8 turns the precision exception off. */
const rounding = (mode: number): Choice => plain("vroundps", { immediate: 8 | mode });

/** The operations that are one instruction of one or two operands. */
const CHOICES: Partial<Record<Op, Choice>> = {
  "vec.and": plain("vandps"),
  "vec.andNot": plain("vandnps", { swaps: true }),
  "vec.or": plain("vorps"),
  "vec.xor": plain("vxorps"),
  "vec.lookUp": plain("vpermps"),
  "i32v.eq": plain("vpcmpeqd", { compares: true }),
  "i32v.lt": plain("vpcmpgtd", { compares: true, swaps: true }),
  "i32v.abs": plain("vpabsd"),
  "i32v.add": plain("vpaddd"),
  "i32v.sub": plain("vpsubd"),
  "i32v.mul": plain("vpmulld"),
  "i32v.min": plain("vpminsd"),
  "i32v.max": plain("vpmaxsd"),
  "i32v.fromF32": plain("vcvttps2dq"),
  "i32v.fromF64": plain("vcvttpd2dq"),
  "f32v.eq": comparing(0),
  "f32v.lt": comparing(1),
  "f32v.le": comparing(2),
  "f32v.ne": comparing(4),
  "f32v.nearest": rounding(0),
  "f32v.floor": rounding(1),
  "f32v.ceil": rounding(2),
  "f32v.trunc": rounding(3),
  "f32v.sqrt": plain("vsqrtps"),
  "f32v.add": plain("vaddps"),
  "f32v.sub": plain("vsubps"),
  "f32v.mul": plain("vmulps"),
  "f32v.div": plain("vdivps"),
  "f32v.pmin": plain("vminps", { swaps: true }),
  "f32v.pmax": plain("vmaxps", { swaps: true }),
  "f32v.fromI32": plain("vcvtdq2ps"),
  "f32v.fromF64": plain("vcvtpd2ps"),
  "f64v.add": plain("vaddpd"),
  "f64v.mul": plain("vmulpd"),
  "f64v.div": plain("vdivpd"),
  "f64v.fromF32": plain("vcvtps2pd"),
  "f64v.fromI32": plain("vcvtdq2pd"),
};

const LOADS = {
  "vec.load": "vmovups",
  "vec.loadSplat": "vbroadcastss",
  "vec.loadRepeated2": "vbroadcastsd",
  "vec.loadRepeated4": "vbroadcastf128",
  "vec.load8": "vpmovzxbd",
  "vec.load16": "vpmovzxwd",
  "vec.loadFloat16": "vcvtph2ps",
} as const;
/** In AVX2, where the lanes have been joined first, and in AVX-512. */
const STORES = {
  "vec.store": ["vmovups/store", "vmovups/store"],
  "vec.store8": ["vmovq/store", "vpmovdb"],
  "vec.store16": ["vmovups/store16", "vpmovdw"],
} as const;
const SHIFTS = { "i32v.shl": "vpslld", "i32v.shr": "vpsrad", "i32v.ushr": "vpsrld" } as const;
/** The one mask register that is used, within a single operation. */
const K1 = 1;
/** The truth table of `a ? b : c`. */
const TERNARY_SELECT = 0xca;

/** Writes a function's operations that have a vector as their result or as an operand. */
export class VectorCode {
  readonly #code: Assembler;
  readonly #frame: Frame;
  readonly #integers: IntegerCode;
  readonly #lanes: number;
  readonly #hasMasks: boolean;

  constructor(code: Assembler, frame: Frame, integers: IntegerCode) {
    this.#code = code;
    this.#frame = frame;
    this.#integers = integers;
    this.#lanes = code.vectorBytes / 4;
    this.#hasMasks = code.set === "avx512";
  }

  /** For an operation whose result is a vector. */
  compute(operation: Operation): void {
    const place = this.#frame.placeOf(operation.result);
    const target = typeof place === "number" ? place : this.#frame.scratchVectors[0];
    if (operation.op === "move" && target !== place) {
      this.#code.vector("vmovups/store", [place, this.#inRegister(operation.inputs[0], 0)]);
      return;
    }
    this.#computeIn(target, operation);
    if (target !== place) this.#code.vector("vmovups/store", [place, target]);
  }

  /** For one that stores a vector, or makes an integer of it. */
  consume({ op, result, inputs, source }: Operation): void {
    const code = this.#code;
    if (result >= 0) {
      const value = this.#inRegister(inputs[0], 0);
      if (op === "i32v.lane") {
        assertFirstLane(source?.number);
        code.vector("vmovd/store", [RAX, value]);
      } else {
        if (this.#hasMasks) code.vector("vpmovd2m", [K1, value]);
        code.vector(this.#hasMasks ? "kmovw" : "vmovmskps", [RAX, this.#hasMasks ? K1 : value]);
        code.immediate("cmp", RAX, 2 ** this.#lanes - 1);
        code.setIf(CONDITIONS.eq);
      }
      this.#integers.set(result, RAX);
      return;
    }
    const memory = this.#integers.memory(inputs[0], inputs[1], source?.number);
    const value = this.#inRegister(inputs[2], 0);
    if (op in STORES) code.vector(STORES[op as keyof typeof STORES][Number(this.#hasMasks)], [memory, value]);
    else if (op === "vec.storeLane") {
      assertFirstLane(source?.forLane?.(0, this.#lanes));
      code.vector("vmovd/store", [memory, value]);
    } else if (this.#hasMasks) {
      code.vector("vpmovd2m", [K1, this.#inRegister(inputs[3], 1)]);
      code.vector("vmovups/store", [memory, value], undefined, K1);
    } else code.vector("vmaskmovps", [memory, this.#inRegister(inputs[3], 1), value]);
  }

  #computeIn(target: number, { op, inputs, source }: Operation): void {
    const code = this.#code;
    const { 0: a, 1: b, 2: c } = inputs;
    switch (op) {
      case "move":
        this.#load(target, a);
        return;
      case "vec.load":
      case "vec.loadSplat":
      case "vec.loadRepeated2":
      case "vec.loadRepeated4":
      case "vec.load8":
      case "vec.load16":
      case "vec.loadFloat16":
        code.vector(LOADS[op], [target, this.#integers.memory(a, b, source?.number)]);
        return;
      case "i32v.splat":
        code.vector("vmovd", [target, this.#integers.inRegister(a, RDX)]);
        code.vector("vbroadcastss", [target, target]);
        return;
      case "i32v.shl":
      case "i32v.shr":
      case "i32v.ushr":
        code.vector(SHIFTS[op], [target, this.#inRegister(a, 1)], source?.number);
        return;
      case "f32v.fma":
        this.#multiplyAdd(target, a, b, c);
        return;
      case "f32v.addPairs":
        this.#load(target, c);
        code.vector("vdpbf16ps", [target, this.#inRegister(a, 1), this.#operand(b)]);
        return;
      case "vec.select":
        if (this.#hasMasks) {
          this.#load(target, c);
          code.vector("vpternlogd", [target, this.#inRegister(a, 1), this.#operand(b)], TERNARY_SELECT);
        } else code.vector("vblendvps", [target, this.#inRegister(b, 0), this.#operand(a), this.#inRegister(c, 1)]);
        return;
      case "vec.shuffle":
        this.#shuffle(target, a, b, source as Expression);
        return;
      default: {
        const choice = CHOICES[op as Op];
        if (!choice) throw new Error(`there is no machine code for ${op}`);
        const viaMask = choice.compares && this.#hasMasks;
        const operands: Operand[] = [viaMask ? K1 : target];
        if (b !== undefined) operands.push(this.#inRegister(choice.swaps ? b : a, 1));
        operands.push(this.#operand(choice.swaps ? a : (b ?? a)));
        code.vector(choice.mnemonic, operands, choice.immediate);
        if (viaMask) code.vector("vpmovm2d", [target, K1]);
      }
    }
  }

  /** The target may hold any of the three. */
  #multiplyAdd(target: number, a: Input, b: Input, addend: Input): void {
    const placeOf = (input: Input): Operand | undefined =>
      typeof input === "number" ? this.#frame.placeOf(input) : undefined;
    const swaps = placeOf(b) === target || typeof placeOf(a) !== "number";
    const first = swaps ? b : a;
    const second = swaps ? a : b;
    if (placeOf(first) === target && placeOf(addend) !== target) {
      this.#code.vector("vfmadd213ps", [target, this.#inRegister(second, 1), this.#operand(addend)]);
      return;
    }
    this.#load(target, addend);
    this.#code.vector("vfmadd231ps", [target, this.#inRegister(first, 1), this.#operand(second)]);
  }

  #shuffle(target: number, a: Input, b: Input, source: Expression): void {
    const code = this.#code;
    const direct = shuffleInstruction(source, this.#lanes);
    if (direct) {
      code.vector(direct[0], [target, this.#inRegister(a, 1), this.#operand(b)], direct[1]);
      return;
    }
    const table = this.#frame.scratchVectors[1];
    code.vector("vmovups", [table, this.#operand(source)]);
    if (a === b) code.vector("vpermps", [target, table, this.#operand(a)]);
    else {
      this.#load(target, a);
      code.vector("vpermt2ps", [target, table, this.#operand(b)]);
    }
  }

  #operand(input: Input): Operand {
    if (typeof input === "number") return this.#frame.placeOf(input);
    const lanes = this.#lanes;
    return this.#code.constant(Array.from({ length: lanes }, (_, lane) => (input.forLane as ForLane)(lane, lanes)));
  }

  /** Its own register, or else one of the two scratch vectors after loading it. */
  #inRegister(input: Input, scratch: 0 | 1): number {
    const operand = this.#operand(input);
    if (typeof operand === "number") return operand;
    this.#load(this.#frame.scratchVectors[scratch], input);
    return this.#frame.scratchVectors[scratch];
  }

  #load(register: number, input: Input): void {
    const operand = this.#operand(input);
    if (operand !== register) this.#code.vector("vmovups", [register, operand]);
  }
}

function assertFirstLane(lane: number | undefined): void {
  if (lane !== 0) throw new Error(`there is no machine code for lane ${lane} by itself`);
}
