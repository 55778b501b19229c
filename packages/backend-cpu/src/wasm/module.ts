import type { Expression } from "../builder/expression.ts";
import { type FunctionBuilder, type Functions, type Statement, withHelpers } from "../builder/function.ts";
import { PAGE_BYTES } from "../codegen/memory-map.ts";
import { type Code, flatten, list, name, sized, unsigned } from "./encoding.ts";
import { encodeExpression } from "./opcodes.ts";

/** What kind of memory code runs on. A wide one has 64-bit addresses. */
export interface MemoryType {
  readonly sharedMemory: boolean;
  readonly wide?: boolean;
}

export function maxPages({ wide }: MemoryType): number {
  return (wide ? 2 ** 34 : 2 ** 32) / PAGE_BYTES;
}

const HEADER = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const SECTIONS = { types: 1, imports: 2, functions: 3, exports: 7, code: 10 };
const TYPES = { int: 0x7f, pointer: 0x7f, widePointer: 0x7e, vector: 0x7b };
const [FUNCTION, MEMORY] = [0x00, 0x02];
const [BLOCK, LOOP, IF, ELSE, END, BRANCH_IF, CALL, SET, VOID] = [0x02, 0x03, 0x04, 0x05, 0x0b, 0x0d, 0x10, 0x21, 0x40];

/** A module that exports the functions, and imports its memory and whatever they call by name from `env`. */
export function encodeModule(exported: Functions, type: MemoryType): Uint8Array<ArrayBuffer> {
  const { sharedMemory, wide = false } = type;
  const functions = withHelpers(exported);
  const imports = [...new Set(functions.flatMap(({ callees }) => [...callees]))].filter(
    (each) => typeof each === "string",
  );
  const callees = [...imports, ...functions];
  const arities = callees.map((callee) => (typeof callee === "string" ? 0 : callee.parameters.length));
  const code = functions.map((fn) =>
    encodeFunction(fn, wide, (callee, arity) => {
      arities[callees.indexOf(callee)] = arity;
      return callees.indexOf(callee);
    }),
  );
  const limits = [(sharedMemory ? 3 : 1) | (wide ? 4 : 0), 0, unsigned(maxPages(type))];
  const memory = [name("env"), name("memory"), MEMORY, limits];
  const sections: Record<keyof typeof SECTIONS, Code[]> = {
    types: arities.map((arity) => [0x60, list(new Array(arity).fill(TYPES.int)), list([])]),
    imports: [memory, ...imports.map((imported, i) => [name("env"), name(imported), FUNCTION, i])],
    functions: functions.map((_, i) => imports.length + i),
    exports: Object.keys(exported).map((key, i) => [name(key), FUNCTION, imports.length + i]),
    code,
  };
  const body = Object.entries(SECTIONS).map(([key, id]) => [id, sized(list(sections[key as keyof typeof SECTIONS]))]);
  return new Uint8Array(flatten([HEADER, body]));
}

function encodeFunction(
  fn: FunctionBuilder,
  wide: boolean,
  indexOf: (callee: string | FunctionBuilder, arity: number) => number,
): Code {
  const expression = (value: Expression): Code => encodeExpression(value, wide);
  /** The bodies that enclose a statement, outermost first. */
  const open: Statement[][] = [];
  const nested = (body: Statement[]): Code => {
    open.push(body);
    const code = body.map(encode);
    open.pop();
    return code;
  };
  const encode = (statement: Statement): Code => {
    switch (statement.kind) {
      case "do":
        return expression(statement.effect);
      case "set":
        return [expression(statement.value), SET, unsigned(statement.variable)];
      case "if": {
        const { condition, body, otherwise } = statement;
        return [expression(condition), IF, VOID, nested(body), otherwise ? [ELSE, nested(otherwise)] : [], END];
      }
      case "section":
        return statement.body.map(encode);
      case "block":
      case "loop":
        return [statement.kind === "loop" ? LOOP : BLOCK, VOID, nested(statement.body), END];
      case "jump":
        return [expression(statement.condition), BRANCH_IF, unsigned(open.length - 1 - open.indexOf(statement.target))];
      case "call":
        return [statement.args.map(expression), CALL, unsigned(indexOf(statement.callee, statement.args.length))];
    }
  };
  const locals = fn.variables
    .slice(fn.parameters.length)
    .map((type) => [1, TYPES[wide && type === "pointer" ? "widePointer" : type]]);
  return sized([list(locals), fn.body.map(encode), END]);
}
