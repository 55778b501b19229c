import {
  broadcastStrides,
  type DataNumber,
  type Expr,
  type Layout,
  type RepeatOperation,
  repeatOperation,
  ScalarFunction,
  type Shape,
  specialisedKernels,
  typeOf,
} from "@kindling/graph";
import { Tensor } from "../core/tensor.ts";
import { precisionOf } from "./contract.ts";
import { viewOf } from "./copy.ts";
import { record } from "./record.ts";

specialisedKernels.wanted = true;

/**
 * How one row of a trace, `[batch, slots, width]`, follows from the row before: the first few slots of that are
 * multiplied by weights, and `next` gives each slot, element by element. Make it once, and give it inputs of the same types.
 */
export interface StepRule {
  readonly slots: number;
  /** How many of them are written, if not all. The others only give the products room. */
  readonly written?: number;
  next(before: Expr[], products: Expr[], inputs: Expr[]): Expr[];
}

/** Views of the rows that each step read and wrote, in the order of time, and of the row that was written last. */
export interface Rows {
  readonly before: Tensor;
  readonly after: Tensor;
  readonly last: Tensor;
}

export interface Steps {
  readonly count: number;
  readonly reverse: boolean;
  /** `[count, batch, features]`, which each step's product reads as well, just before the slots. */
  readonly ahead?: Tensor;
}

/** Slots start at a multiple of this, so that vectors of them stay within cache lines. */
const ALIGNMENT = 16;

const operations = new WeakMap<StepRule, RepeatOperation[]>();

/**
 * Records any number of steps as one node, and gives their trace, which has a row for each and one for `start`.
 * `weight` is `[products, width, slots read, width]`, or with features ahead `[products, width, 1, features + width]`.
 * `inputs` broadcast to `[count, batch, width]`.
 */
export function repeatSteps(
  rule: StepRule,
  start: Tensor,
  weight: Tensor,
  inputs: readonly (Tensor | DataNumber)[],
  { count, reverse, ahead }: Steps,
): Tensor {
  const [batch, slots, width] = start.shape;
  const [products] = weight.shape;
  const { written = slots } = rule;
  const features = ahead?.shape[2] ?? 0;
  const first = Math.ceil(features / ALIGNMENT) * ALIGNMENT;
  const line = first + slots * width;
  const row = batch * line;
  const [before, after] = reverse ? [first + row, first] : [first, first + row];
  const inStepOrder = <L extends Layout>(layout: L): L => {
    const { strides, offset } = layout;
    return reverse
      ? { ...layout, strides: strides.with(0, 0 - strides[0]), offset: offset + (count - 1) * strides[0] }
      : layout;
  };
  const [space, points] = [
    [count, batch, ...weight.shape],
    [count, batch, width],
  ];
  const spread = <L extends Layout>(layout: L, shape: Shape): L =>
    inStepOrder({ ...layout, shape, strides: broadcastStrides(layout, shape) });
  const inTrace = (shape: Shape, offset: number, ...strides: number[]): Layout =>
    inStepOrder({ shape, strides: [row, line, ...strides], offset });
  const slotsOf = (offset: number, length: number): Layout[] =>
    Array.from({ length }, (_, slot) => inTrace(points, offset + slot * width, 1));

  // The products wait in the last slots of the row that they are for.
  const sums = after + (slots - products) * width;
  const given = inputs.map((input) => (input instanceof Tensor ? spread(input.view, points) : input));
  const args = [...slotsOf(before, slots), ...slotsOf(sums, products), ...given];
  const operands = [
    start.view,
    { shape: start.shape, strides: [line, width, 1], offset: first + (reverse ? count * row : 0) },
    ...(ahead ? [ahead.view, { shape: ahead.shape, strides: [row, line, 1], offset: before - features }] : []),
    inTrace(space, before - features, 0, 0, width, 1),
    spread(weight.view, space),
    inTrace(space, sums, width, 1, 0, 0),
    ...args,
    ...slotsOf(after, written),
  ];

  const precision = precisionOf(start, weight);
  const known = operations.get(rule) ?? [];
  const variant = Number(precision.float16) + 2 * Number(precision.bfloat16) + (ahead ? 4 : 0);
  if (!known[variant]) {
    const types = [...new Array(slots + products).fill("f32"), ...given.map(typeOf)];
    const next = (all: Expr[]): Expr[] => rule.next(all.splice(0, slots), all.splice(0, products), all);
    const fns = Array.from({ length: written }, (_, slot) => new ScalarFunction(types, (...all) => next(all)[slot]));
    known[variant] = repeatOperation(fns, precision, ahead ? 2 : 1);
    operations.set(rule, known);
  }
  const trace = record(known[variant], operands, { shape: [count + 1, batch, line], dtype: "float32" });
  return viewOf(trace, { shape: [count + 1, ...start.shape], strides: [row, line, width, 1], offset: first });
}

export function rowsOf(trace: Tensor, reverse: boolean): Rows {
  const { shape, strides, offset } = trace.view;
  const count = shape[0] - 1;
  const rows = (first: number, length: number): Tensor =>
    viewOf(trace, { shape: shape.with(0, length), strides, offset: offset + first * strides[0] });
  return {
    before: rows(Number(reverse), count),
    after: rows(Number(!reverse), count),
    last: rows(reverse ? 0 : count, 1),
  };
}
