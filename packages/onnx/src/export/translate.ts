import type { Tensor } from "@kindling/tensor";
import { isHalf } from "@kindling/tensor/internal";
import { Formulas } from "./formulas.ts";
import { fileType, type Outline, outline } from "./graph/to-proto.ts";
import {
  constant,
  input,
  int,
  list,
  makeNode,
  nodesBehind,
  Operand,
  type Port,
  type Size,
  Unsupported,
  Value,
} from "./graph/value.ts";
import type { Row } from "./operators/row.ts";
import { ROWS } from "./operators/table.ts";
import { describe, mapLeaves, refusal, Slot, type Step } from "./tracing/step.ts";
import { type Subject, survey } from "./tracing/survey.ts";

/** The graph that does what the subject does. `outputAxes` gives any names that the user has for an output's axes. */
export function translate(
  subject: Subject,
  outputAxes: (name: string, rank: number) => readonly (string | undefined)[],
): Outline {
  const { module } = subject;
  const { steps, numbers } = survey(subject);
  const keys = new Map([...module.namedBuffers(), ...module.namedParameters()].map(([key, tensor]) => [tensor, key]));
  const formulas = new Formulas();
  const operands = new Map<Slot, Operand>();
  const axisNames = new Map<Size, string>();
  const [inputs, outputs]: Port[][] = [[], []];

  const portOf = (name: string, value: Operand, given: readonly (string | undefined)[]): Port => {
    const shape = value.shape.map((size, dim) => {
      if (typeof size === "number") return size;
      // A runtime may take sizes of one name to be equal.
      const isFree = given[dim] !== undefined && ![...axisNames.values()].includes(given[dim]);
      if (!axisNames.has(size)) axisNames.set(size, isFree ? (given[dim] as string) : `${name}_${dim}`);
      return axisNames.get(size) as string;
    });
    return { name, value, shape };
  };

  const valuesOf = ({ kind, site, results }: Step, args: unknown[], trials: number[][]): readonly Value[] => {
    if (kind === "op") return [(ROWS.get(site.op) as Row)(...([...args, results.length] as never[]))].flat();
    const type = fileType(results[0].dtype);
    if (kind === "input") return [input(type)];
    if (kind === "weight") {
      const weight = args[0] as Tensor;
      return [new Value(makeNode(kind, [], {}, { weight, name: keys.get(weight) ?? "constant" }), type)];
    }
    const [values, { shape }] = [args[0] as Size[], results[0]];
    const stored = isHalf(results[0].dtype) ? "float32" : type;
    if (trials.some((sizes) => sizes.some((size) => size !== sizes[0]))) throw new Unsupported(FROZEN_UPLOAD);
    if (values.some((value) => value instanceof Value)) return [list(values, stored).reshape(shape)];
    const whole = stored === "bool" ? (x: Size): number => Number(x !== 0) : (x: Size): number => Math.trunc(+x);
    return [constant(stored === "float32" ? (values as number[]) : Array.from(values, whole), stored, shape)];
  };

  for (const [at, step] of steps.entries()) {
    if (step.kind === "output") {
      for (const [name, slot] of step.args as [string, Slot][]) {
        outputs.push(portOf(name, operands.get(slot) as Operand, outputAxes(name, slot.shape.length)));
      }
      continue;
    }
    const trials = [...numbers[at]];
    const given = (leaf: unknown): unknown => {
      if (leaf instanceof Slot) return widened(operands.get(leaf) as Operand, leaf);
      if (typeof leaf !== "number") return leaf;
      const seen = trials.shift() as number[];
      const formula = formulas.find(seen);
      if (formula !== null) return formula;
      throw new Unsupported(
        `is given a number that follows a dynamic axis by no formula that is known: ${[...new Set(seen)].slice(0, 6).join(", ")} ` +
          "and so on. Compute it in ops, as from full([], size), or leave the axis fixed",
      );
    };
    let values: readonly Value[];
    try {
      values = valuesOf(step, mapLeaves(step.args, given) as unknown[], trials);
    } catch (error) {
      throw error instanceof Unsupported ? refusal(`${describe(step.site)} ${error.message}`, step.site.trace) : error;
    }
    const results = step.results.map((slot, index) => {
      const value = values[index].cast(fileType(slot.dtype));
      const sizeAt = (_: number, dim: number): Size =>
        formulas.size(trials.shift() as number[], () => value.op("Shape").gather(int(dim), 0));
      operands.set(slot, new Operand(value, slot.shape.map(sizeAt)));
      return operands.get(slot) as Operand;
    });
    for (const node of nodesBehind(results, ({ layer }) => layer === undefined))
      node.layer = step.site.layer?.path() ?? "";
    if (step.kind === "input") {
      const { name, axes } = subject.inputs[inputs.length];
      inputs.push(portOf(name, results[0], axes));
    }
  }
  return outline(module.constructor.name || "Module", inputs, outputs);
}

const FROZEN_UPLOAD = "uploads values in a shape that follows a dynamic axis. Compute them in ops, as from arange()";

/** As in Kindling, arithmetic is in float32. */
function widened(operand: Operand, { dtype }: Slot): Operand {
  return isHalf(dtype) ? new Operand(operand.cast("float32"), operand.shape) : operand;
}
