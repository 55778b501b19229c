import type { DataNumber, Expr } from "@kindling/graph";
import { differentiable } from "../../../autograd/differentiable.ts";
import { context } from "../../../core/context.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { copy } from "../../../primitives/copy.ts";
import { coordinate, dataNumber, Formula, map } from "../../../primitives/map.ts";
import { repeatSteps, rowsOf, type StepRule } from "../../../primitives/repeat.ts";
import { einsum } from "../../linalg/einsum.ts";
import { linear } from "../../linalg/linear.ts";
import { cat } from "../../shape/join.ts";
import { axesOf, dimsFrom, splitAxis, strided, UNIT } from "../views.ts";
import type { Cell } from "./cells.ts";
import { compositeGradients, type Direction, type Inputs } from "./composite.ts";

const ALWAYS = dataNumber(1, "bool");
const ZERO = dataNumber(0, "float32");

/**
 * What `stepByStep` gives, from one node for all the steps of each pass. Each weight's gradient is one product over
 * all of them, as mostly is the input's part of the gates.
 */
export const allSteps = differentiable<Inputs, Direction, readonly Tensor[]>({
  name: "recurrence",
  forward(inputs, { cell, reverse }, { save, needs }): Tensor[] {
    const [sequence, isLive, weightIh, weightHh, biasIh, biasHh, ...start] = inputs;
    const { gates } = cell;
    const forward = rulesOf(cell)[needs.includes(true) ? "forward" : "inference"];
    const joins = joinsProducts(cell, sequence, weightHh.shape[1]);
    const weights = joins ? cat([weightIh, weightHh], 1) : weightHh;
    const [rows, columns] = axesOf(weights);
    const weight = strided(weights, [...splitAxis(rows, gates), UNIT, columns]);
    const byGate = (all: Tensor | null): (Tensor | DataNumber)[] =>
      all?.chunk(gates, { dim: -1 }) ?? new Array(gates).fill(ZERO);
    const parts = joins
      ? [biasIh && biasHh ? biasIh.add(biasHh) : (biasIh ?? biasHh), null]
      : [linear(sequence, weightIh, biasIh), biasHh];
    const steps = { count: sequence.shape[0], reverse, ahead: joins ? sequence : undefined };
    const given = [isLive ?? ALWAYS, ...parts.flatMap(byGate)];
    const trace = repeatSteps(forward, rowWith(start, 0, forward), weight, given, steps);
    save(...inputs, trace);
    const { after, last } = rowsOf(trace, reverse);
    return [slots(after, 0), ...start.map((_, part) => slots(last, part).squeeze(0))].map((each) => copy(each));
  },
  backward(grads, { saved, attributes: direction, needs }) {
    const inputs = saved.slice(0, -1) as unknown as Inputs;
    if (context.gradEnabled || context.batch) return compositeGradients(grads, inputs, direction, needs);

    const [[sequence, isLive, weightIh, weightHh], [dOutput, ...dLast]] = [inputs, grads];
    const { cell, reverse } = direction;
    const { forward, backward } = rulesOf(cell);
    const { before, after } = rowsOf(saved[inputs.length], reverse);
    const [rows, columns] = axesOf(weightHh);
    const weight = strided(weightHh, [UNIT, columns, ...splitAxis(rows, cell.gates)]);
    const each = (source: Tensor, count: number): Tensor[] => dimsFrom(0, count).map((slot) => slots(source, slot));
    const given = [isLive ?? ALWAYS, dOutput, ...each(before, dLast.length), ...each(after, forward.slots)];
    const firstPart = backward.slots - dLast.length;
    const steps = { count: sequence.shape[0], reverse: !reverse };
    const found = rowsOf(repeatSteps(backward, rowWith(dLast, firstPart, backward), weight, given, steps), !reverse);

    const fromHidden = slots(found.after, 0, cell.gates);
    const fromInput = slots(found.after, firstPart - cell.gates, cell.gates);
    const dStart = dLast.map((_, part) => slots(found.last, firstPart + part));
    return [
      needs[0] && fromInput.matmul(weightIh),
      null,
      needs[2] && einsum("tbg,tbi->gi", [fromInput, sequence]),
      needs[3] && einsum("tbg,tbi->gi", [fromHidden, slots(before, 0)]),
      needs[4] && fromInput.sum([0, 1]),
      needs[5] && fromHidden.sum([0, 1]),
      needs[6] && slots(found.last, 0, cell.gates).matmul(weightHh).add(dStart[0]).squeeze(0),
      ...dStart.slice(1).map((part) => copy(part.squeeze(0))),
    ];
  },
});

/** With fewer rows or a wider state, a step's time goes to fetching its weights. */
const JOINED = { leastRows: 16, mostHidden: 256 };

/**
 * Whether each step multiplies its input as well. The input's part of the gates then never goes to memory, which for
 * a narrow layer on a CPU takes a third as long as computing it. A GPU is quicker with one product for all the steps.
 */
function joinsProducts({ addsParts }: Cell, { shape: [, batch, features], device }: Tensor, hidden: number): boolean {
  const isNarrow = features > 0 && features <= hidden && hidden <= JOINED.mostHidden;
  return addsParts && device === "cpu" && batch >= JOINED.leastRows && isNarrow;
}

type Rules = Record<"forward" | "inference" | "backward", StepRule>;

const rules = new Map<Cell, Rules>();

/**
 * Forward, a row has the state and, for a gradient, what the cell keeps. Backward, it has the gradients of the gates'
 * hidden parts, of their input parts if those differ, and of the state before the step.
 */
function rulesOf(cell: Cell): Rules {
  const known = rules.get(cell);
  if (known) return known;
  const { gates, kept, addsParts } = cell;
  const parts = cell.state.length;
  const forward: StepRule = {
    slots: parts + kept,
    next(before, products, [isLive, ...given]) {
      const fromHidden = products.map((product, gate) => product.add(given[gates + gate]));
      const after = cell.advance(given, fromHidden, before);
      return after.map((value, slot) => (slot < parts ? isLive.select(value, before[slot]) : value));
    },
  };
  const backward: StepRule = {
    slots: (addsParts ? 1 : 2) * gates + parts,
    next(later, [product], [isLive, dOutput, ...saved]) {
      const grads = later.slice(-parts).map((grad, part) => (part === 0 ? grad.add(product).add(dOutput) : grad));
      const { fromHidden, fromInput = [], state } = cell.retreat(grads, saved.slice(0, parts), saved.slice(parts));
      return [
        ...[...fromHidden, ...fromInput].map((grad) => isLive.select(grad, 0)),
        ...state.map((grad, part) => isLive.select(grad, grads[part])),
      ];
    },
  };
  const inference: StepRule = { slots: Math.max(parts, gates), written: parts, next: forward.next };
  rules.set(cell, { forward, inference, backward });
  return rulesOf(cell);
}

const picked = new Formula(
  (slot: Expr, ...parts: Expr[]): Expr =>
    parts.reduce<Expr | number>((other, part, i) => slot.eq(i).select(part, other), 0) as Expr,
);

/** A row that has these parts from the slot `first` on, and zeros. */
function rowWith(parts: readonly Tensor[], first: number, { slots }: StepRule): Tensor {
  const shape = parts[0].shape.toSpliced(1, 0, slots);
  return map(picked, [coordinate(shape, 1, 1, 0 - first), ...parts.map((part) => part.unsqueeze(1))], {
    shape,
    order: [0, 1, 2],
  });
}

/** Of some rows of a trace, as `[steps, batch, count * hidden]`. */
function slots(rows: Tensor, first: number, count = 1): Tensor {
  const [steps, batch, , [hidden]] = axesOf(rows);
  return strided(rows, [steps, batch, [count * hidden, 1]], first * hidden);
}
