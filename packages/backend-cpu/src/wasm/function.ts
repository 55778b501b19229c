import { type Code, list, sized, unsigned } from "./encoding.ts";
import { Int, type IntLike, int } from "./int.ts";
import type { Vec } from "./simd.ts";

export type Value = Int | Vec;

/** A local that can be given a new value. */
export type Variable<T extends Value> = T & { set(value: T): void };

const TYPE_CODES = { i32: 0x7f, v128: 0x7b };
const [BLOCK, LOOP, IF, ELSE, END, BRANCH_IF, GET, SET, VOID] = [0x02, 0x03, 0x04, 0x05, 0x0b, 0x0d, 0x20, 0x21, 0x40];

/** Collects the statements of a function that takes i32 parameters and returns nothing. */
export class FunctionBuilder {
  readonly parameters: readonly Int[];
  readonly #localTypes: number[] = [];
  #statements: Code[] = [];
  #depth = 0;

  constructor(parameterCount: number) {
    this.parameters = Array.from({ length: parameterCount }, (_, i) => new Int([GET, i]));
  }

  do(statement: Code): void {
    this.#statements.push(statement);
  }

  /** Evaluates an expression here, once. */
  let<T extends Value>(value: T): T {
    return this.variable(value);
  }

  variable<T extends Value>(initial: T): Variable<T> {
    const index = unsigned(this.parameters.length + this.#localTypes.push(TYPE_CODES[initial.type]) - 1);
    const local = (initial.type === "i32" ? new Int([GET, index]) : { type: "v128", code: [GET, index] }) as T;
    const set = (value: T): void => this.do([value.code, SET, index]);
    set(initial);
    return Object.assign(local, { set });
  }

  /** Marks this place. The result is a `let` that evaluates its expression here, whenever it is called. */
  bookmark(): <T extends Value>(value: T) => T {
    const section: Code[] = [];
    this.do(section);
    return (value) => {
      const current = this.#statements;
      this.#statements = section;
      const local = this.let(value);
      this.#statements = current;
      return local;
    };
  }

  if(condition: Int, then: () => void, otherwise?: () => void): void {
    this.do(condition.code);
    this.#nest(IF, () => {
      then();
      if (!otherwise) return;
      this.do(ELSE);
      otherwise();
    });
  }

  /** Runs `body`, which can leave early through `exitIf`. */
  block(body: (exitIf: (condition: Int) => void) => void): void {
    const depth = this.#depth + 1;
    this.#nest(BLOCK, () => body((condition) => this.do([condition.code, BRANCH_IF, unsigned(this.#depth - depth)])));
  }

  /** Runs `body` at least once, and again while the condition that it returns holds. */
  repeat(body: () => Int): void {
    this.#nest(LOOP, () => this.do([body().code, BRANCH_IF, 0]));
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

  encode(): Code {
    return sized([list(this.#localTypes.map((type) => [1, type])), this.#statements, END]);
  }

  #nest(opcode: number, body: () => void): void {
    this.do([opcode, VOID]);
    this.#depth++;
    body();
    this.#depth--;
    this.do(END);
  }
}
