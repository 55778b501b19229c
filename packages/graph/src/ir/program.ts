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
  readonly #positions = new Map<string, number>();

  get size(): number {
    return this.#instructions.length;
  }

  add(opcode: Opcode, type: ScalarType, args: readonly number[] = []): number {
    const instruction = { ...opcode, type, args };
    const key = keyOf(instruction);
    let position = this.#positions.get(key);
    if (position === undefined) {
      position = this.#instructions.push(instruction) - 1;
      this.#positions.set(key, position);
    }
    return position;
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
    for (const result of results) used[result] = true;
    for (let i = all.length - 1; i >= 0; i--) if (used[i]) for (const arg of all[i].args) used[arg] = true;

    const moved: number[] = [];
    const instructions: Instruction[] = [];
    all.forEach((instruction, i) => {
      if (used[i]) moved[i] = instructions.push({ ...instruction, args: instruction.args.map((a) => moved[a]) }) - 1;
    });
    const kept = results.map((result) => moved[result]);
    return { instructions, results: kept, key: `${instructions.map(keyOf).join(";")}>${kept}` };
  }
}

export type ExprLeaf = Extract<ExprNode, { op: "arg" | "gather" | "guard" }>;

function isLeaf(node: ExprNode): node is ExprLeaf {
  return node.op === "arg" || node.op === "gather" || node.op === "guard";
}

function keyOf(instruction: Instruction): string {
  let detail: string | number = "";
  if ("ref" in instruction) detail = instruction.ref;
  else if (instruction.op === "reduce") detail = instruction.reducer;
  else if (instruction.op === "const") detail = Object.is(instruction.value, -0) ? "-0" : instruction.value;
  return `${instruction.op}.${instruction.type}:${detail}(${instruction.args})`;
}
