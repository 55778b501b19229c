import type { AttentionLoads, AttentionStores } from "../ir/attention.ts";
import { Expr } from "../ir/expr.ts";
import type { RepeatKernel } from "../ir/kernel.ts";
import { type Program, ProgramBuilder } from "../ir/program.ts";
import { MATH_OPS, type Reducer, type ScalarType } from "../ir/scalar-ops.ts";
import type { Layout } from "./layout.ts";
import type { View } from "./storage.ts";

/** A number that is an input to the plan: it can change from run to run without compiling anything. */
export interface DataNumber {
  readonly storage?: undefined;
  readonly value: number;
  readonly type: ScalarType;
}

/** A layout with no storage, whose i32 elements are their own addresses: a coordinate, a size or a counter. */
export interface Positions extends Layout {
  readonly storage?: undefined;
  readonly value?: undefined;
}

/** What an operation can read. */
export type Operand = View | DataNumber | Positions;

/** The scalar type of an operand's elements. */
export function typeOf(operand: Operand): ScalarType {
  if (operand.storage) return operand.storage.type;
  return operand.value === undefined ? "i32" : operand.type;
}

const MATH_COST = 16;
let nextFunctionId = 0;

/** An expression over typed arguments. Plans tell functions apart by identity, so make each one once. */
export class ScalarFunction {
  readonly id: number = nextFunctionId++;
  readonly body: Expr;
  /** @internal About how many instructions it takes. */
  cost = 0;
  /** Whether it checks its arguments, and so can fail. */
  hasGuard = false;
  /** @internal The arguments that are read at computed offsets. */
  readonly gathered: boolean[] = [];

  constructor(types: readonly ScalarType[], build: (...args: Expr[]) => Expr) {
    this.body = build(...types.map((type, index) => new Expr({ op: "arg", index }, type)));
    const all = new Set([this.body]);
    for (const { node, args } of all) {
      for (const arg of args) all.add(arg);
      if (node.op === "guard") this.hasGuard = true;
      if (node.op === "gather") this.gathered[node.index] = true;
      if (args.length > 0) this.cost += MATH_OPS.some((op) => op === node.op) ? MATH_COST : 1;
    }
  }
}

/** The program of a function that neither gathers nor guards, with a `number` for each argument. */
export function programOf({ body }: ScalarFunction): Program {
  const builder = new ProgramBuilder();
  const result = builder.addExpr(body, (leaf, type) =>
    builder.add({ op: "number", ref: (leaf as { index: number }).index }, type),
  );
  return builder.finish([result]);
}

/** Operands are the `loads`, which all have the whole batch, and then the numbers of an `AttentionKernel`, in order. */
export interface AttentionOperation {
  readonly kind: "attention";
  /** Plans tell these apart by it, so make each once. */
  readonly id: number;
  readonly loads: readonly (keyof AttentionLoads)[];
  /** The node's own output, and then its further ones. */
  readonly stores: readonly (keyof AttentionStores)[];
  readonly hasBand: boolean;
  readonly dropout: ScalarFunction | null;
}

/**
 * Operands are what is copied in first, each with where it goes; the product's left and right operands and where it
 * goes; the arguments of the functions; and where the result of each goes. `Positions` among them are places in the node's
 * own output. All but the copies have the axes of their member of the `RepeatKernel`, and the product sums over its last two.
 */
export interface RepeatOperation {
  readonly kind: "repeat";
  /** Plans tell these apart by it, so make each once. */
  readonly id: number;
  readonly copies: number;
  /** It brings its own lowering, so that other programs do not carry that. */
  lower(op: object): RepeatKernel;
}

/** What a node of the graph computes. The first five kinds take and give any format; the others, four bytes. */
export type Operation =
  /** Operands are broadcast to the output's shape. */
  | { readonly kind: "map"; readonly fn: ScalarFunction }
  /** Over the dimensions where the output has size 1. */
  | { readonly kind: "reduce"; readonly reducer: Reducer }
  /** Both operands have the output's dimensions followed by the summed ones. */
  | { readonly kind: "contract"; readonly float16: boolean; readonly bfloat16?: boolean }
  /** Operands are a base, unless the regions cover the output, then a source for each region of the output. */
  | { readonly kind: "assemble"; readonly regions: readonly Layout[] }
  /** The operand is `[blocks, BLOCK]`, dense and row-major, and the output has a format of blocks. */
  | { readonly kind: "quantize" }
  | { readonly kind: "scan"; readonly dim: number; readonly reducer: "sum" | "prod" }
  | { readonly kind: "sort"; readonly dim: number; readonly descending: boolean }
  /** Operands are the base, then an index and a source that match it in every dimension but `dim`. */
  | { readonly kind: "scatter"; readonly dim: number; readonly mode: "add" | "set" }
  | AttentionOperation
  | RepeatOperation
  /** A further output of the node whose own output is its operand. It follows that node at once, and has no kernel. */
  | { readonly kind: "output"; readonly index: number }
  /** Operands are row-major views of whole, distinct storages, and numbers. */
  | { readonly kind: "custom"; readonly source: object };

/** Who recorded a node, for error messages and profiles. */
export interface Origin {
  readonly op: string;
  readonly layer: { path(): string } | null;
  /** Where the op was called, if a check of it may fail after that call has returned. */
  trace?: { readonly stack?: string };
  /** Makes the error for a failed check, in place of a `RangeError` that opens with the op. */
  readonly toError?: (message: string) => Error;
}

export interface Node {
  readonly operation: Operation;
  readonly operands: readonly Operand[];
  /** Dense, and the whole of its storage. */
  readonly output: View;
  readonly origin: Origin;
  /** Goes up at each backward pass and recomputation. Equal nodes of different phases are not merged. */
  readonly phase: number;
  /** Where its data numbers start among the tape's, and its words in the tape's key. */
  readonly firstNumber: number;
  readonly firstWord: number;
}

/** Names an op for a message, with its layer's path if it has one. */
export function describeOrigin({ op, layer }: Origin): string {
  return layer ? `${op} (in ${layer.path()})` : op;
}
