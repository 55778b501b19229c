import { type Code, flatten, list, name, sized, unsigned } from "./encoding.ts";
import type { FunctionBuilder } from "./function.ts";
import { type IntLike, int } from "./int.ts";

export const PAGE_BYTES = 65_536;
export const MAX_PAGES = 65_536;

const HEADER = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const SECTIONS = { types: 1, imports: 2, functions: 3, exports: 7, code: 10 };
const [FUNCTION, MEMORY, CALL] = [0x00, 0x02, 0x10];

/** A module that imports its memory, and any functions it calls, from `env`. */
export class ModuleBuilder {
  readonly #sharedMemory: boolean;
  readonly #imports: { name: string; parameterCount: number }[] = [];
  /** The functions of its own that it calls, each with the index that its calls hold, filled in by `encode`. */
  readonly #helpers = new Map<FunctionBuilder, Code[]>();

  constructor(sharedMemory: boolean) {
    this.#sharedMemory = sharedMemory;
  }

  /** A statement that calls a function: an imported one, by its name, or one that then joins this module. */
  call(callee: string | FunctionBuilder, ...args: IntLike[]): Code {
    const index = typeof callee === "string" ? this.#import(callee, args.length) : this.#helper(callee);
    return [args.map((arg) => int(arg).code), CALL, index];
  }

  encode(exported: Readonly<Record<string, FunctionBuilder>>): Uint8Array<ArrayBuffer> {
    const imports = this.#imports;
    const functions = [...Object.values(exported), ...this.#helpers.keys()];
    for (const [helper, index] of this.#helpers) index[0] = unsigned(imports.length + functions.indexOf(helper));
    const arities = [...imports.map((f) => f.parameterCount), ...functions.map((f) => f.parameters.length)];
    const memory = [name("env"), name("memory"), MEMORY, this.#sharedMemory ? 3 : 1, 0, unsigned(MAX_PAGES)];
    const sections: Record<keyof typeof SECTIONS, Code[]> = {
      types: arities.map((arity) => [0x60, list(new Array(arity).fill(0x7f)), list([])]),
      imports: [memory, ...imports.map((f, i) => [name("env"), name(f.name), FUNCTION, i])],
      functions: functions.map((_, i) => imports.length + i),
      exports: Object.keys(exported).map((key, i) => [name(key), FUNCTION, imports.length + i]),
      code: functions.map((f) => f.encode()),
    };
    const body = Object.entries(SECTIONS).map(([key, id]) => [id, sized(list(sections[key as keyof typeof SECTIONS]))]);
    return new Uint8Array(flatten([HEADER, body]));
  }

  #import(name: string, parameterCount: number): Code {
    const index = this.#imports.findIndex((known) => known.name === name);
    return unsigned(index < 0 ? this.#imports.push({ name, parameterCount }) - 1 : index);
  }

  #helper(helper: FunctionBuilder): Code {
    const index = this.#helpers.get(helper) ?? [];
    this.#helpers.set(helper, index);
    return index;
  }
}
