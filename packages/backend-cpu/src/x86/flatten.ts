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

/** Most instructions overwrite one operand: the first, or the third where there are three. */
export function overwrittenBy(op: Operation["op"]): number {
  return op === "f32v.fma" || op === "f32v.addPairs" || op === "vec.select" ? 2 : 0;
}

export function flattenFunction(fn: FunctionBuilder, set: InstructionSet): FlatFunction {
  const operations: Operation[] = [];
  const loops: [number, number][] = [];
  const labels = new Map<Statement[], Label>();
  /** What each added variable holds. A tree may hold the same branch twice, so a statement looks through its own. */
  const temporaries: Expression[] = [];
  let firstOfStatement = 0;
  const temporaryFor = (expression: Expression): number => fn.variables.length + temporaries.push(expression) - 1;

  /** Every operation has all the fields, as engines are much quicker with one shape. */
  const emit = (
    op: Operation["op"],
    result: number,
    inputs: Input[],
    source?: Expression,
    condition?: number,
    label?: Label,
    callee?: Operation["callee"],
  ): void => void operations.push({ op, result, inputs, source, condition, label, callee });

  const input = (expression: Expression): Input => {
    const { op } = expression;
    if (op === "variable") return expression.number;
    if (op === "constant" || op === "vec.constant") return expression;
    const known = temporaries.indexOf(expression, firstOfStatement);
    return known < 0 ? compute(expression, temporaryFor(expression)) : fn.variables.length + known;
  };

  const addressOf = (address: Expression): Input[] => {
    if (address.type === "int") return [HEAP, input(address)];
    if (address.op === "pointer.of") return addressOf(address.args[0]);
    return address.op === "pointer.add" ? address.args.map(input) : [input(address), NO_INDEX];
  };

  const compared = (test: Expression): { condition: number; inputs: Input[] } => {
    if (!(test.op in CONDITIONS)) return { condition: CONDITIONS.ne, inputs: [input(test), int(0)] };
    const { 0: first, 1: second } = test.args;
    if (test.op !== "eq" || second.op !== "constant" || second.number !== 0) {
      return { condition: CONDITIONS[test.op as keyof typeof CONDITIONS], inputs: test.args.map(input) };
    }
    const { condition, inputs } = compared(first);
    return { condition: condition ^ 1, inputs };
  };

  const compute = (given: Expression, result: number): number => {
    const source = expand(given, set);
    const { args } = source;
    let op: Operation["op"] = source.op;
    let inputs: Input[];
    let condition: number | undefined;
    if (isAccess(op)) {
      inputs = addressOf(args[0]);
      for (let i = 1; i < args.length; i++) inputs.push(input(args[i]));
      emit(op, result, inputs, source);
      return result;
    }
    if (op === "variable" || op === "constant" || op === "vec.constant") {
      op = "move";
      inputs = [input(source)];
    } else if (op === "select") {
      const values = args.slice(0, 2).map(input);
      ({ condition, inputs } = compared(args[2]));
      inputs = inputs.concat(values);
    } else if (op in CONDITIONS) {
      op = "eq";
      ({ condition, inputs } = compared(source));
    } else inputs = args.map(input);

    // The result must be none of the other operands.
    const overwritten = overwrittenBy(op);
    const clashes = inputs.includes(result) && inputs.some((each, i) => each === result && i !== overwritten);
    const target = clashes ? temporaryFor(given) : result;
    emit(op, target, inputs, source, condition);
    if (clashes) emit("move", result, [target]);
    return result;
  };

  const jump = (label: Label, test?: Int, negated = 0): void => {
    const always = !test || (test.op === "constant" && Boolean(test.number) !== Boolean(negated));
    const { condition, inputs } = always ? { condition: undefined, inputs: [] } : compared(test);
    emit("jump", -1, inputs, undefined, condition && condition ^ negated, label);
  };
  const bind = (label: Label): void => emit("label", -1, [], undefined, undefined, label);

  const visit = (statement: Statement): void => {
    firstOfStatement = temporaries.length;
    switch (statement.kind) {
      case "do":
        compute(statement.effect, -1);
        return;
      case "set":
        compute(statement.value, statement.variable);
        return;
      case "if": {
        const otherwise: Label = {};
        const end: Label = {};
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
        emit("call", -1, statement.args.map(input), undefined, undefined, undefined, statement.callee);
        return;
      default: {
        const label: Label = {};
        const first = operations.length;
        labels.set(statement.body, label);
        if (statement.kind === "loop") bind(label);
        statement.body.forEach(visit);
        if (statement.kind === "block") bind(label);
        if (statement.kind === "loop") loops.push([first, operations.length - 1]);
      }
    }
  };

  fn.body.forEach(visit);
  const types = fn.variables.concat(temporaries.map(({ type }) => type as Value["type"]));
  return { operations, types, parameterCount: fn.parameters.length, loops };
}
