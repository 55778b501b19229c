import { type Effect, Expression } from "./expression.ts";
import { Int, type IntLike, int, Pointer } from "./int.ts";
import { MIN_LANES, type Vec } from "./vector.ts";

export type Value = Int | Pointer | Vec;

/** A local that can be given a new value. */
export type Variable<T extends Value> = T & { set(value: T): void };

export type Statement =
  | { readonly kind: "do"; readonly effect: Effect }
  | { readonly kind: "set"; readonly variable: number; readonly value: Value }
  | { readonly kind: "if"; readonly condition: Int; readonly body: Statement[]; readonly otherwise?: Statement[] }
  /** A `section` only groups statements. A jump goes to the end of a `block`, and to the start of a `loop`. */
  | { readonly kind: "section" | "block" | "loop"; readonly body: Statement[] }
  | { readonly kind: "jump"; readonly condition: Int; readonly target: Statement[] }
  /** Of a function in the library, by its name, or of one that then joins the caller's code. */
  | { readonly kind: "call"; readonly callee: string | FunctionBuilder; readonly args: readonly Int[] };

/** Collects the statements of a function that takes i32 parameters and returns nothing. */
export class FunctionBuilder {
  readonly parameters: readonly Int[];
  /** How many lanes its vectors have. */
  readonly lanes: number;
  readonly body: Statement[] = [];
  /** The type of each variable. The parameters are the first. */
  readonly variables: Value["type"][] = [];
  readonly callees = new Set<string | FunctionBuilder>();
  #statements = this.body;

  constructor(parameterCount: number, lanes = MIN_LANES) {
    this.lanes = lanes;
    this.parameters = Array.from(
      { length: parameterCount },
      () => new Int("variable", [], this.variables.push("int") - 1),
    );
  }

  do(effect: Effect): void {
    this.#statements.push({ kind: "do", effect });
  }

  call(callee: string | FunctionBuilder, ...args: IntLike[]): void {
    this.callees.add(callee);
    this.#statements.push({ kind: "call", callee, args: args.map(int) });
  }

  /** Evaluates an expression here, once. */
  let<T extends Value>(value: T): T {
    const { type } = value;
    const variable = this.variables.push(type) - 1;
    this.#statements.push({ kind: "set", variable, value });
    if (type === "vector") return new Expression(type, "variable", [], variable) as T;
    return new (type === "int" ? Int : Pointer)("variable", [], variable) as T;
  }

  variable<T extends Value>(initial: T): Variable<T> {
    const local = this.let(initial) as Variable<T>;
    local.set = (value: T): void => void this.#statements.push({ kind: "set", variable: local.number, value });
    return local;
  }

  /** Marks this place. The result is a `let` that evaluates its expression here, whenever it is called. */
  bookmark(): <T extends Value>(value: T) => T {
    const body: Statement[] = [];
    this.#statements.push({ kind: "section", body });
    return <T extends Value>(value: T): T => this.#within(body, () => this.let(value));
  }

  if(condition: Int, then: () => void, otherwise?: () => void): void {
    const statement = { kind: "if" as const, condition, body: [], otherwise: otherwise && [] };
    this.#statements.push(statement);
    this.#within(statement.body, then);
    if (otherwise && statement.otherwise) this.#within(statement.otherwise, otherwise);
  }

  /** Runs `body`, which can leave early through `exitIf`. */
  block(body: (exitIf: (condition: Int) => void) => void): void {
    this.#nest("block", body);
  }

  /** Runs `body` at least once, and again while the condition that it returns holds. */
  repeat(body: () => Int): void {
    this.#nest("loop", (againIf) => againIf(body()));
  }

  /** Tests at the bottom, as V8 keeps invariants out of a loop only if its body always runs. */
  while(condition: Int, body: () => void): void {
    this.if(condition, () =>
      this.repeat(() => {
        body();
        return condition;
      }),
    );
  }

  /** Tests at the top. */
  until(condition: Int, body: () => void): void {
    this.block((exitIf) =>
      this.repeat(() => {
        exitIf(condition);
        body();
        return int(1);
      }),
    );
  }

  /** Counts from `start` up to `end`, which must be greater. */
  for(start: IntLike, end: IntLike, step: IntLike, body: (counter: Int) => void): void {
    const limit = this.let(int(end));
    const counter = this.variable(int(start));
    this.repeat(() => {
      body(counter);
      counter.set(counter.add(step));
      return counter.lt(limit);
    });
  }

  #nest(kind: "block" | "loop", fill: (jumpIf: (condition: Int) => void) => void): void {
    const body: Statement[] = [];
    this.#statements.push({ kind, body });
    this.#within(body, () =>
      fill((condition) => void this.#statements.push({ kind: "jump", condition, target: body })),
    );
  }

  #within<R>(statements: Statement[], fill: () => R): R {
    const outer = this.#statements;
    this.#statements = statements;
    const result = fill();
    this.#statements = outer;
    return result;
  }
}

/** Named functions that are compiled together. */
export type Functions = Readonly<Record<string, FunctionBuilder>>;

/** The named functions, and then those that they call and that have no name. */
export function withHelpers(functions: Functions): FunctionBuilder[] {
  const all = new Set(Object.values(functions));
  for (const { callees } of all) for (const callee of callees) if (typeof callee !== "string") all.add(callee);
  return [...all];
}
