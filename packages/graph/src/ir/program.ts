import { Expr, type ExprNode } from "./expr.ts";
import type { Reducer, ScalarOp, ScalarType } from "./scalar-ops.ts";

/** The part of an instruction that says what it does. `ref` points into a list of its kernel. */
export type Opcode =
  | { readonly op: ScalarOp }
  /** May be NaN or infinite. */
  | { readonly op: "const"; readonly value: number }
  /** The run's number `kernel.numbers[ref]`; a bool is 0 or 1. */
  | { readonly op: "number"; readonly ref: number }
  /** The element at `kernel.loads[ref]`. */
  | { readonly op: "load"; readonly ref: number }
  /** The element `args[0]` (i32, maybe negative) places after `kernel.loads[ref]`. The sum is always in range. */
  | { readonly op: "gather"; readonly ref: number }
  /** The i32 value of `kernel.indices[ref]` at this point of the loop. */
  | { readonly op: "index"; readonly ref: number }
  /** `args` are (ok, value, detail). Gives `value` if ok; otherwise 0, and reports site `kernel.guards[ref]`. */
  | { readonly op: "guard"; readonly ref: number }
  /** `args[0]` combined over the kernel's reduced axes. Only in loop kernels. */
  | { readonly op: "reduce"; readonly reducer: Reducer }
  /** The sum of products. Only in contract kernels. */
  | { readonly op: "product" };

/** `args` are the positions of earlier instructions. */
export type Instruction = Opcode & { readonly type: ScalarType; readonly args: readonly number[] };

/** Straight-line scalar code in SSA form. It holds no size, stride or buffer, so that many shapes share one. */
export interface Program {
  readonly instructions: readonly Instruction[];
  /** `results[i]` is the instruction whose value goes to `kernel.stores[i]`. */
  readonly results: readonly number[];
  /** Equal for equal programs. */
  readonly key: string;
}

/** Builds a `Program`, merging equal instructions and dropping unused ones. */
export class ProgramBuilder {
  readonly #instructions: Instruction[] = [];

  get size(): number {
    return this.#instructions.length;
  }

  add(opcode: Opcode, type: ScalarType, args: readonly number[] = NO_ARGS): number {
    const all = this.#instructions;
    const instruction = instructionOf(opcode, type, args);
    // An equal instruction comes after the last argument, which is seldom far back.
    let last = -1;
    for (let i = 0; i < args.length; i++) last = Math.max(last, args[i]);
    for (let i = all.length - 1; i > last; i--) if (all[i].op === opcode.op && areSame(all[i], instruction)) return i;
    return all.push(instruction) - 1;
  }

  /** Adds an expression. `leaf` supplies its arguments, gathers and guards. */
  addExpr(root: Expr, leaf: (node: ExprLeaf, type: ScalarType, args: number[]) => number): number {
    const positions = new Map<Expr, number>();
    const visit = (expr: Expr): number => {
      let position = positions.get(expr);
      if (position === undefined) {
        const { node, type } = expr;
        const args = expr.args.map(visit);
        position = isLeaf(node) ? leaf(node, type, args) : this.add(node, type, args);
        positions.set(expr, position);
      }
      return position;
    };
    return visit(root);
  }

  /** Adds a function of earlier instructions. */
  apply(build: (...args: Expr[]) => Expr, ...positions: number[]): number {
    const args = positions.map((index) => new Expr({ op: "arg", index }, this.#instructions[index].type));
    return this.addExpr(build(...args), (leaf) => (leaf as { index: number }).index);
  }

  /** Keeps what the results and the guards need. */
  finish(results: readonly number[]): Program {
    const all = this.#instructions;
    const used = all.map(({ op }) => op === "guard");
    for (let i = 0; i < results.length; i++) used[results[i]] = true;
    for (let i = all.length - 1; i >= 0; i--) {
      for (let arg = 0; used[i] && arg < all[i].args.length; arg++) used[all[i].args[arg]] = true;
    }
    if (!used.includes(false)) return new KeyedProgram(all.slice(), results);

    const moved: number[] = [];
    const instructions: Instruction[] = [];
    const move = (position: number): number => moved[position];
    all.forEach((each, i) => {
      moved.push(used[i] ? instructions.push(instructionOf(each, each.type, each.args.map(move))) - 1 : -1);
    });
    return new KeyedProgram(instructions, results.map(move));
  }
}

/** Most programs are soon fused into others, and nobody asks for their key. */
class KeyedProgram implements Program {
  readonly instructions: readonly Instruction[];
  readonly results: readonly number[];
  #key: string | undefined;

  constructor(instructions: readonly Instruction[], results: readonly number[]) {
    this.instructions = instructions;
    this.results = results;
  }

  get key(): string {
    this.#key ??= `${this.instructions.map(keyOf).join(";")}>${this.results}`;
    return this.#key;
  }
}

export type ExprLeaf = Extract<ExprNode, { op: "arg" | "gather" | "guard" }>;

function isLeaf(node: ExprNode): node is ExprLeaf {
  return node.op === "arg" || node.op === "gather" || node.op === "guard";
}

const NO_ARGS: readonly number[] = [];

/** The details of any opcode. Every instruction has all of these fields, as engines are much quicker with one shape. */
type Details = Partial<{ readonly ref: number; readonly value: number; readonly reducer: Reducer }>;

function instructionOf(opcode: Opcode, type: ScalarType, args: readonly number[]): Instruction {
  const { ref, value, reducer } = opcode as Details;
  return { op: opcode.op, type, args, ref, value, reducer } as Instruction;
}

function areSame(a: Instruction & Details, b: Instruction & Details): boolean {
  if (a.ref !== b.ref || !Object.is(a.value, b.value) || a.type !== b.type || a.reducer !== b.reducer) return false;
  return a.args[0] === b.args[0] && a.args[1] === b.args[1] && a.args[2] === b.args[2];
}

function keyOf({ op, type, args, ref, value, reducer }: Instruction & Details): string {
  return `${op}.${type}:${ref ?? reducer ?? (Object.is(value, -0) ? "-0" : (value ?? ""))}(${args.join()})`;
}
