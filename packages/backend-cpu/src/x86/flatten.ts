import { type Expression, isAccess, type Op } from "../builder/expression.ts";
import type { FunctionBuilder, Statement, Value } from "../builder/function.ts";
import { type Int, int } from "../builder/int.ts";
import type { Label } from "./assembler.ts";
import { expand } from "./expansions.ts";
import { CONDITIONS, type InstructionSet } from "./instructions.ts";

/** A variable by its number, or a constant, which an instruction can hold or read from memory. */
export type Input = number | Expression;

/** One operation on variables. An access to memory has the base and the index of its address as its first inputs. */
export interface Operation {
  readonly op: Op | "move" | "label" | "jump" | "call";
  /** The variable that it sets, or -1. */
  readonly result: number;
  readonly inputs: readonly Input[];
  /** What it came from, for an offset or a shuffle's lanes. */
  readonly source?: Expression;
  /** For a `jump`, a `select` or a comparison: how its first two inputs compare. A jump without one always does. */
  readonly condition?: number;
  readonly label?: Label;
  readonly callee?: string | FunctionBuilder;
}

/** A function as a list of operations, with a variable for every value in between. */
export interface FlatFunction {
  readonly operations: readonly Operation[];
  readonly types: readonly Value["type"][];
  readonly parameterCount: number;
  /** The first and last operation of each loop, inner ones first. */
  readonly loops: readonly (readonly [number, number])[];
}

/** As the base of an address, the start of the memory. */
export const HEAP = int(0);
export const NO_INDEX = int(0);

export function flattenFunction(fn: FunctionBuilder, set: InstructionSet): FlatFunction {
  const operations: Operation[] = [];
  const types = [...fn.variables];
  const loops: [number, number][] = [];
  const labels = new Map<Statement[], Label>();
  /** What one statement has computed so far, as a tree may hold the same branch twice. */
  const known = new Map<Expression, number>();

  const input = (expression: Expression): Input => {
    if (expression.op === "variable") return expression.number;
    if (expression.op === "constant" || expression.op === "vec.constant") return expression;
    const variable = known.get(expression) ?? compute(expression, types.push(expression.type as Value["type"]) - 1);
    known.set(expression, variable);
    return variable;
  };

  const addressOf = (address: Expression): Input[] => {
    if (address.type === "int") return [HEAP, input(address)];
    if (address.op === "pointer.of") return addressOf(address.args[0]);
    return address.op === "pointer.add" ? address.args.map(input) : [input(address), NO_INDEX];
  };

  const compared = (test: Expression): { condition: number; inputs: Input[] } => {
    if (!(test.op in CONDITIONS)) return { condition: CONDITIONS.ne, inputs: [input(test), int(0)] };
    const [first, second] = test.args;
    if (test.op !== "eq" || second.op !== "constant" || second.number !== 0) {
      return { condition: CONDITIONS[test.op as keyof typeof CONDITIONS], inputs: test.args.map(input) };
    }
    const { condition, inputs } = compared(first);
    return { condition: condition ^ 1, inputs };
  };

  const compute = (given: Expression, result: number): number => {
    const source = expand(given, set);
    const { op, args } = source;
    let operation: Operation;
    if (op === "variable" || op === "constant" || op === "vec.constant") {
      operation = { op: "move", result, inputs: [input(source)] };
    } else if (isAccess(op)) {
      operation = { op, result, source, inputs: addressOf(args[0]).concat(args.slice(1).map(input)) };
    } else if (op === "select") {
      const values = args.slice(0, 2).map(input);
      const { condition, inputs } = compared(args[2]);
      operation = { op, result, condition, inputs: [...inputs, ...values] };
    } else if (op in CONDITIONS) operation = { op: "eq", result, ...compared(source) };
    else operation = { op, result, source, inputs: args.map(input) };

    // Most instructions overwrite one operand, the first or an fma's addend, so the result must be none of the others.
    const overwritten = op === "f32v.fma" || op === "f32v.addPairs" || op === "vec.select" ? 2 : 0;
    const { inputs } = operation;
    if (inputs.includes(result) && !isAccess(op) && inputs.some((each, i) => each === result && i !== overwritten)) {
      const temporary = types.push(types[result]) - 1;
      operations.push({ ...operation, result: temporary }, { op: "move", result, inputs: [temporary] });
    } else operations.push(operation);
    return result;
  };

  const jump = (label: Label, test?: Int, negated = 0): void => {
    const always = !test || (test.op === "constant" && Boolean(test.number) !== Boolean(negated));
    const { condition, inputs } = always ? { condition: undefined, inputs: [] } : compared(test);
    operations.push({ op: "jump", result: -1, inputs, label, condition: condition && condition ^ negated });
  };
  const bind = (label: Label): void => void operations.push({ op: "label", result: -1, inputs: [], label });

  const visit = (statement: Statement): void => {
    if (known.size > 0) known.clear();
    switch (statement.kind) {
      case "do":
        compute(statement.effect, -1);
        return;
      case "set":
        compute(statement.value, statement.variable);
        return;
      case "if": {
        const [otherwise, end]: Label[] = [{}, {}];
        jump(otherwise, statement.condition, 1);
        statement.body.forEach(visit);
        if (statement.otherwise) jump(end);
        bind(otherwise);
        statement.otherwise?.forEach(visit);
        bind(end);
        return;
      }
      case "jump":
        jump(labels.get(statement.target) as Label, statement.condition);
        return;
      case "call":
        operations.push({ op: "call", result: -1, inputs: statement.args.map(input), callee: statement.callee });
        return;
      default: {
        const [label, first] = [{}, operations.length];
        labels.set(statement.body, label);
        if (statement.kind === "loop") bind(label);
        statement.body.forEach(visit);
        if (statement.kind === "block") bind(label);
        if (statement.kind === "loop") loops.push([first, operations.length - 1]);
      }
    }
  };

  fn.body.forEach(visit);
  return { operations, types, parameterCount: fn.parameters.length, loops };
}
