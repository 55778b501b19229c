import { type FunctionBuilder, type Functions, type Statement, withHelpers } from "../builder/function.ts";
import { type Code, flatten, list, name, sized, unsigned } from "./encoding.ts";
import { encodeExpression } from "./opcodes.ts";

export const PAGE_BYTES = 65_536;
export const MAX_PAGES = 65_536;

const HEADER = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const SECTIONS = { types: 1, imports: 2, functions: 3, exports: 7, code: 10 };
const TYPES = { int: 0x7f, pointer: 0x7f, vector: 0x7b };
const [FUNCTION, MEMORY] = [0x00, 0x02];
const [BLOCK, LOOP, IF, ELSE, END, BRANCH_IF, CALL, SET, VOID] = [0x02, 0x03, 0x04, 0x05, 0x0b, 0x0d, 0x10, 0x21, 0x40];

/** A module that exports the functions, and imports its memory and whatever they call by name from `env`. */
export function encodeModule(exported: Functions, sharedMemory: boolean): Uint8Array<ArrayBuffer> {
  const functions = withHelpers(exported);
  const imports = [...new Set(functions.flatMap(({ callees }) => [...callees]))].filter(
    (each) => typeof each === "string",
  );
  const callees = [...imports, ...functions];
  const arities = callees.map((callee) => (typeof callee === "string" ? 0 : callee.parameters.length));
  const code = functions.map((fn) =>
    encodeFunction(fn, (callee, arity) => {
      arities[callees.indexOf(callee)] = arity;
      return callees.indexOf(callee);
    }),
  );
  const memory = [name("env"), name("memory"), MEMORY, sharedMemory ? 3 : 1, 0, unsigned(MAX_PAGES)];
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
  indexOf: (callee: string | FunctionBuilder, arity: number) => number,
): Code {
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
        return encodeExpression(statement.effect);
      case "set":
        return [encodeExpression(statement.value), SET, unsigned(statement.variable)];
      case "if": {
        const { condition, body, otherwise } = statement;
        return [encodeExpression(condition), IF, VOID, nested(body), otherwise ? [ELSE, nested(otherwise)] : [], END];
      }
      case "section":
        return statement.body.map(encode);
      case "block":
      case "loop":
        return [statement.kind === "loop" ? LOOP : BLOCK, VOID, nested(statement.body), END];
      case "jump":
        return [
          encodeExpression(statement.condition),
          BRANCH_IF,
          unsigned(open.length - 1 - open.indexOf(statement.target)),
        ];
      case "call":
        return [statement.args.map(encodeExpression), CALL, unsigned(indexOf(statement.callee, statement.args.length))];
    }
  };
  const locals = fn.variables.slice(fn.parameters.length).map((type) => [1, TYPES[type]]);
  return sized([list(locals), fn.body.map(encode), END]);
}
