import type { Communicator, NestedArray } from "@kindling/tensor";
import type { Input } from "../core/definition.ts";
import type { Metric } from "../core/metric.ts";
import { Wrapper } from "./wrapper.ts";

/** A constant, or a metric whose value is a number or arrays of them. */
export type Operand = number | Metric<never, NestedArray<number>>;

/** One number if every operand gives one. */
export type Composed<O> = Metric<Input[], [O] extends [number | Metric<never, number>] ? number : NestedArray<number>>;

type Formula = (...values: number[]) => number;

class Composition extends Wrapper<Input[], NestedArray<number>> {
  private readonly formula: Formula;
  /** Null where the operand is a metric. */
  private readonly constants: readonly (number | null)[];

  constructor(operands: readonly Operand[], formula: Formula) {
    super(
      "CompositionalMetric",
      operands.flatMap((operand, i) => (typeof operand === "number" ? [] : [[String(i), operand] as const])),
    );
    this.formula = formula;
    this.constants = operands.map((operand) => (typeof operand === "number" ? operand : null));
  }

  override async evaluate(communicator: Communicator | null): Promise<NestedArray<number>> {
    const values = this.constants.map((constant, i) => constant ?? this.parts.get(String(i))?.evaluate(communicator));
    return elementwise(await Promise.all(values), this.formula);
  }
}

/** Applies `formula` through nested arrays of one shape. A number stands for every element. */
export function elementwise(values: readonly unknown[], formula: Formula): NestedArray<number> {
  if (values.every((value) => typeof value === "number")) return formula(...values);
  const list = values.find(Array.isArray);
  if (
    !list ||
    values.some((value) => typeof value !== "number" && !(Array.isArray(value) && value.length === list.length))
  ) {
    throw new TypeError("the values of metrics can be combined only if they are numbers, or arrays of one shape");
  }
  return list.map((_, i) =>
    elementwise(
      values.map((value) => (Array.isArray(value) ? value[i] : value)),
      formula,
    ),
  );
}

/**
 * A metric whose value is `formula` of the operands' values, element by element. It hands each batch to them, once
 * even to one that occurs twice.
 */
export function combine<O extends Operand[]>(
  operands: [...O],
  formula: (...values: number[]) => number,
): Composed<O[number]> {
  return new Composition(operands, formula) as never;
}

/** The metric `a + b`. */
export function add<A extends Operand, B extends Operand>(a: A, b: B): Composed<A | B> {
  return combine([a, b], (x, y) => x + y);
}

/** The metric `a - b`. */
export function sub<A extends Operand, B extends Operand>(a: A, b: B): Composed<A | B> {
  return combine([a, b], (x, y) => x - y);
}

/** The metric `a * b`. */
export function mul<A extends Operand, B extends Operand>(a: A, b: B): Composed<A | B> {
  return combine([a, b], (x, y) => x * y);
}

/** The metric `a / b`. */
export function div<A extends Operand, B extends Operand>(a: A, b: B): Composed<A | B> {
  return combine([a, b], (x, y) => x / y);
}

/** The metric `a ** b`. */
export function pow<A extends Operand, B extends Operand>(a: A, b: B): Composed<A | B> {
  return combine([a, b], (x, y) => x ** y);
}

/** The metric `-a`. */
export function neg<A extends Operand>(a: A): Composed<A> {
  return combine([a], (x) => -x);
}

/** The metric `|a|`. */
export function abs<A extends Operand>(a: A): Composed<A> {
  return combine([a], Math.abs);
}
