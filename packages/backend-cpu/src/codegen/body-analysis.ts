import { type Instruction, lowerMath, stagesOf } from "@kindling/graph";
import { ANY_STRIDE, type BodyPattern, weightOf } from "./body-pattern.ts";

/** Where in a loop nest each value of a body can be computed. Math functions are lowered to primitives. */
export class BodyAnalysis {
  readonly pattern: BodyPattern;
  readonly instructions: readonly Instruction[];
  readonly results: readonly number[];
  readonly stages: ReturnType<typeof stagesOf>;
  /** Whether a value differs from lane to lane. The others are *uniform*. */
  readonly varying: boolean[] = [];
  /** How many loops, from the outermost and not counting the sweep along the lanes, a value must be inside. */
  readonly depth: number[] = [];

  /** The axes are in nesting order: kept ones, reduced ones, and last that of the lanes, which may be either. */
  constructor(pattern: BodyPattern, reduced: readonly boolean[]) {
    const program = lowerMath(pattern.program);
    const accesses = (all: BodyPattern["loads"]): { buffer: number; offset: number; strides: readonly number[] }[] =>
      all.map((strides) => ({ buffer: 0, offset: 0, strides }));
    const [loads, stores, indices] = [pattern.loads, pattern.stores, pattern.indices].map(accesses);
    const body = { program, loads, stores, indices, numbers: [], guards: [] };
    this.pattern = pattern;
    this.instructions = program.instructions;
    this.results = program.results;
    this.stages = stagesOf({ kind: "loop", sizes: [], reduced, ...body });

    const keptAxes = reduced.map((isReduced) => (isReduced ? 0 : ANY_STRIDE));
    program.instructions.forEach((instruction, i) => {
      const isSum = instruction.op === "reduce" || instruction.op === "product";
      const strides = isSum ? keptAxes : this.stridesOf(instruction);
      const args = isSum ? [] : instruction.args;
      this.varying[i] = Boolean(strides.at(-1)) || args.some((arg) => this.varying[arg]);
      this.depth[i] = Math.max(strides.slice(0, -1).findLastIndex(Boolean) + 1, ...args.map((arg) => this.depth[arg]));
    });
  }

  /** The positions of the instructions that pass a test. */
  where(test: (instruction: Instruction, position: number) => boolean): number[] {
    return this.instructions.flatMap((instruction, i) => (test(instruction, i) ? [i] : []));
  }

  stridesOf(instruction: Instruction): readonly number[] {
    if (instruction.op === "load" || instruction.op === "gather") return this.pattern.loads[instruction.ref];
    return instruction.op === "index" ? this.pattern.indices[instruction.ref] : [];
  }

  /** The varying values that a sweep computes to get `roots`, in order, given those that it can read from scratch. */
  needed(roots: readonly number[], isAtHand: (position: number) => boolean): number[] {
    const wanted = new Set(roots);
    const found: number[] = [];
    for (let i = this.instructions.length - 1; i >= 0; i--) {
      if (!wanted.has(i) || !this.varying[i]) continue;
      found.push(i);
      if (!isAtHand(i) && this.instructions[i].op !== "reduce")
        for (const arg of this.instructions[i].args) wanted.add(arg);
    }
    return found.reverse();
  }

  /** Roughly how many machine instructions a packet takes to get `roots`. */
  cost(roots: readonly number[], isAtHand: (position: number) => boolean): number {
    return this.needed(roots, isAtHand).reduce((sum, i) => {
      const instruction = this.instructions[i];
      if (isAtHand(i)) return sum + 1;
      const isScattered =
        (instruction.op === "gather" && this.varying[instruction.args[0]]) ||
        (instruction.op !== "index" && this.stridesOf(instruction).at(-1) === ANY_STRIDE);
      return sum + (isScattered ? 8 : weightOf(instruction));
    }, 0);
  }
}
