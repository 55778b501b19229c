import type { Body, Instruction, ScalarType } from "@kindling/graph";
import { check } from "./memory.ts";
import { SCALAR_FUNCTIONS } from "./scalar.ts";

const TESTS = new Set(["eq", "ne", "lt", "le", "isNan"]);
const SHIFTS = new Set(["shl", "shr", "ushr"]);
const BINARY = new Set("add sub mul div min max and or xor shl shr ushr eq ne lt le atan2 pow fmod".split(" "));

/** Throws unless the program is well typed, in SSA order, and points only at what its kernel has. */
export function checkProgram({ program, loads, stores, indices, numbers, guards }: Body): void {
  const { instructions, results } = program;
  const lists = { number: numbers, load: loads, gather: loads, index: indices, guard: guards };
  for (const [i, instruction] of instructions.entries()) {
    const { op, type, args } = instruction;
    const name = `instruction ${i} (${op})`;
    const earlier = args.every((arg) => arg >= 0 && arg < i);
    check(earlier, `${name} uses a value that is not yet defined`);
    const given = args.map((arg) => instructions[arg].type);
    const wellTyped = `${signatureOf(instruction, given[0])}` === `${[...given, type]}`;
    check(wellTyped, `${name} cannot turn (${given}) into ${type}`);
    if ("ref" in instruction && instruction.ref !== undefined)
      check(instruction.ref in lists[instruction.op], `${name} points past its list`);
    if (SHIFTS.has(op)) {
      const count = instructions[args[1]];
      check(count.op === "const" && count.value >= 0 && count.value < 32, `${name} needs a constant from 0 to 31`);
    }
  }
  check(results.length === stores.length && results.every((i) => i in instructions), "each store needs one result");
}

/** The types of the arguments and then of the result, or nothing if the op does not take `first`. */
function signatureOf({ op, type }: Instruction, first: ScalarType): ScalarType[] {
  switch (op) {
    case "const":
    case "number":
    case "load":
      return [type];
    case "index":
      return ["i32"];
    case "product":
      return ["f32"];
    case "gather":
      return ["i32", type];
    case "guard":
      return ["bool", "i32", "i32", "i32"];
    case "reduce":
      return type === "bool" ? [] : [type, type];
    case "select":
      return ["bool", type, type, type];
    case "cast":
      return first === type ? [] : [first, type];
    case "bitcast":
      return type === "f32" ? ["i32", "f32"] : ["f32", "i32"];
    default: {
      if (!SCALAR_FUNCTIONS[first]?.[op]) return [];
      const arity = op === "fma" ? 3 : BINARY.has(op) ? 2 : 1;
      return [...Array<ScalarType>(arity).fill(first), TESTS.has(op) ? "bool" : first];
    }
  }
}
