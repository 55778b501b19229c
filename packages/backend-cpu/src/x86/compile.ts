import { type FunctionBuilder, type Functions, withHelpers } from "../builder/function.ts";
import { Assembler, type Label, RAX, RSP } from "./assembler.ts";
import { type FlatFunction, flattenFunction, type Input } from "./flatten.ts";
import { Frame, MAX_ARGUMENTS } from "./frame.ts";
import type { InstructionSet } from "./instructions.ts";
import { IntegerCode } from "./integer-code.ts";
import { VectorCode } from "./vector-code.ts";

export interface MachineCode {
  readonly bytes: Uint8Array;
  /** Where each named function starts. */
  readonly entries: Readonly<Record<string, number>>;
}

const FUNCTION_ALIGNMENT = 64;

/** flatten ─► assign registers ─► assemble. `library` has the address of each function that is called by name. */
export function compileFunctions(
  named: Functions,
  set: InstructionSet,
  library: Readonly<Record<string, number>>,
): MachineCode {
  const code = new Assembler(set);
  const labels = new Map<FunctionBuilder, Label>(withHelpers(named).map((fn) => [fn, {}]));
  const call = (callee: string | FunctionBuilder): void => {
    if (typeof callee !== "string") code.call(labels.get(callee) as Label);
    else if (callee in library) {
      code.address(RAX, library[callee]);
      code.call(RAX);
    } else throw new Error(`the library has no function ${callee}`);
  };
  for (const [fn, label] of labels) {
    code.align(FUNCTION_ALIGNMENT);
    code.bind(label);
    writeFunction(code, flattenFunction(fn, set), call);
  }
  const entries = Object.entries(named).map(([name, fn]) => [name, labels.get(fn)?.position]);
  return { bytes: code.finish(), entries: Object.fromEntries(entries) };
}

function writeFunction(code: Assembler, fn: FlatFunction, call: (callee: string | FunctionBuilder) => void): void {
  const frame = new Frame(fn, code);
  const integers = new IntegerCode(code, frame, fn);
  const vectors = new VectorCode(code, frame, integers);
  frame.enter(code);
  fn.operations.forEach((operation) => {
    const { op, inputs, result, label, condition, callee } = operation;
    if (label && op === "label") code.bind(label);
    else if (label) {
      if (condition !== undefined) integers.compare(inputs[0], inputs[1]);
      code.jump(label, condition);
    } else if (callee) {
      if (inputs.length > MAX_ARGUMENTS) throw new Error(`a call has more than ${MAX_ARGUMENTS} arguments`);
      for (const [i, input] of inputs.entries()) {
        code.integer("mov/store", integers.inRegister(input, RAX), { base: RSP, offset: 4 * i });
      }
      call(callee);
    } else if (result >= 0 && fn.types[result] === "vector") vectors.compute(operation);
    else if (inputs.length > 0 && isVector(inputs[inputs.length - 1], fn)) vectors.consume(operation);
    else integers.write(operation);
  });
  frame.leave(code);
}

function isVector(input: Input, { types }: FlatFunction): boolean {
  return (typeof input === "number" ? types[input] : input.type) === "vector";
}
