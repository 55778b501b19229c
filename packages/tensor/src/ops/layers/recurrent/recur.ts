import type { Expr } from "@kindling/graph";
import { type BackwardContext, differentiable } from "../../../autograd/differentiable.ts";
import { grad } from "../../../autograd/functional.ts";
import { context } from "../../../core/context.ts";
import { isHalf } from "../../../core/dtype.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { runOp } from "../../../execution/run-op.ts";
import { contract } from "../../../primitives/contract.ts";
import { copy } from "../../../primitives/copy.ts";
import { Formula, map } from "../../../primitives/map.ts";
import { einsum } from "../../linalg/einsum.ts";
import { assertFloat } from "../../promotion.ts";
import { cat, stack } from "../../shape/join.ts";
import { axesOf, dimsFrom, inGroupsOf, part, splitAxis, strided, UNIT } from "../views.ts";
import { type CellWeights, project, type Recurrence, stepOnce } from "./recurrences.ts";

/** Outside `compile`, a plan covers this many time steps, so that sequences of all lengths share a few. */
const EAGER_STEPS = 16;

interface Direction {
  readonly cell: Recurrence;
  readonly reverse: boolean;
}

/** The sequence, the weights in the order of `CellWeights`, and the parts of the state. */
type Inputs = readonly [Tensor, Tensor, Tensor, Tensor | null, Tensor | null, ...Tensor[]];

/**
 * Runs a cell along `[length, batch, features]`, from a state of `[batch, hidden]`. It gives the output of every step,
 * and then the last state.
 */
export function recur(
  sequence: Tensor,
  start: readonly Tensor[],
  weights: CellWeights,
  direction: Direction,
): Tensor[] {
  // It computes in float32, and rounds only its results to the dtype of the sequence.
  const wide = <T extends Tensor | null>(each: T): T => (each && isHalf(each.dtype) ? (each.to("float32") as T) : each);
  const { weightIh, weightHh, biasIh, biasHh } = weights;
  const parameters = [wide(weightIh), wide(weightHh), wide(biasIh), wide(biasHh)] as const;
  const spans = inOrder(context.buffering ? [wide(sequence)] : wide(sequence).split(EAGER_STEPS), direction);
  let state = start.map(wide);
  const outputs = spans.map((span) => {
    const inputs: Inputs = [span, ...parameters, ...state];
    const [output, ...last] = runOp(direction.cell.name, () => fused(inputs, direction), inputs);
    state = last;
    return output;
  });
  const results = [outputs.length === 1 ? outputs[0] : cat(inOrder(outputs, direction)), ...state];
  return isHalf(sequence.dtype) ? results.map((each) => each.to(sequence.dtype)) : results;
}

const plus = new Formula((...terms: Expr[]): Expr => terms.reduce((a, b) => a.add(b)));

/** A time step is one product and a map or two. Each weight's gradient is one product, over all the steps. */
const fused = differentiable<Inputs, Direction, readonly Tensor[]>({
  name: "recurrence",
  forward(inputs, direction, { save }): Tensor[] {
    const { cell } = direction;
    const [sequence, weightIh, weightHh, biasIh, biasHh, ...start] = inputs;
    for (const state of start) assertFloat({ state });
    const projected = project(cell, sequence, { weightIh, weightHh, biasIh, biasHh });
    const weight = byGates(weightHh, 0, cell);
    const bias = biasHh && !cell.mergesBiases ? byGates(biasHh, 0, cell) : null;
    let state = start.map((each) => each.unsqueeze(1));
    const [hidden, kept]: Tensor[][] = [[state[0]], []];
    for (const fromInput of inOrder(stepsOf(byGates(projected, 2, cell)), direction)) {
      const [batch, , features] = axesOf(state[0]);
      const product = contract(strided(state[0], [batch, UNIT, UNIT, features]), weight, 1);
      const next = cell.advance(fromInput, bias ? map(plus, [product, bias]) : product, state);
      state = next.state;
      hidden.push(state[0]);
      kept.push(...state.slice(1), ...next.kept);
    }
    const history = stack(inOrder(hidden, direction));
    save(...inputs, history, ...kept);
    const outputs = part(history, 0, direction.reverse ? 0 : 1, sequence.shape[0]);
    return [copy(outputs.squeeze(2)), ...state.map((each) => each.squeeze(1))];
  },
  backward: (grads, call) => (context.gradEnabled ? compositeGradients : gradients)(grads, call),
});

function gradients(
  [dOutputs, ...dLast]: readonly Tensor[],
  { saved, attributes: direction, needs }: BackwardContext<Direction>,
): (Tensor | false)[] {
  const { cell } = direction;
  const [sequence, weightIh, weightHh] = saved;
  const [history, ...rest] = saved.slice(needs.length);
  const [length, others] = [sequence.shape[0], cell.state.length - 1];
  const hidden = inOrder(stepsOf(history), direction);
  const kept = rest.length > 0 ? inGroupsOf(rest.length / length, rest) : dimsFrom(0, length).map(() => []);
  const start = saved.slice(needs.length - others, needs.length).map((each) => each.unsqueeze(1));
  const states = [start, ...kept].map((each, time) => [hidden[time], ...each.slice(0, others)]);
  const [gate, output, input] = axesOf(byGates(weightHh, 0, cell));
  const transposed = strided(weightHh, [input, gate, output]);

  const dSteps = inOrder(stepsOf(dOutputs.unsqueeze(2)), direction);
  const [fromInput, fromHidden]: Tensor[][] = [[], []];
  let dState = dLast.map((each) => each.unsqueeze(1));
  for (let time = length - 1; time >= 0; time--) {
    const step = { before: states[time], after: states[time + 1], kept: kept[time].slice(others) };
    const own = cell.retreat(dState.with(0, map(plus, [dState[0], dSteps[time]])), step);
    const [batch, ...gates] = axesOf(own.fromHidden);
    const product = contract(strided(own.fromHidden, [batch, UNIT, UNIT, ...gates]), transposed, 2);
    dState = own.state.with(0, own.state[0] ? map(plus, [product, own.state[0]]) : product) as Tensor[];
    fromInput.push(own.fromInput);
    fromHidden.push(own.fromHidden);
  }

  const joined = (steps: Tensor[]): Tensor => stack(direction.reverse ? steps : steps.toReversed()).flatten(2);
  const dProjected = joined(fromInput);
  const dProduct = fromHidden[0] === fromInput[0] ? dProjected : joined(fromHidden);
  const before = part(history, 0, direction.reverse ? 1 : 0, length).squeeze(2);
  return [
    needs[0] && dProjected.matmul(weightIh),
    needs[1] && einsum("tbg,tbi->gi", [dProjected, sequence]),
    needs[2] && einsum("tbg,tbi->gi", [dProduct, before]),
    needs[3] && dProjected.sum([0, 1]),
    needs[4] && dProduct.sum([0, 1]),
    ...dState.map((each) => each.squeeze(1)),
  ];
}

/** For a second derivative: runs the steps again in differentiable ops, and lets autograd do the rest. */
function compositeGradients(
  gradOutputs: readonly Tensor[],
  { saved, attributes: direction, needs }: BackwardContext<Direction>,
): (Tensor | null)[] {
  // Clones, so that no gradient takes a way from one input to another.
  const inputs = needs.map((_, i) => saved[i]?.clone() ?? null);
  const [sequence, weightIh, weightHh, biasIh, biasHh, ...start] = inputs;
  const weights = { weightIh, weightHh, biasIh, biasHh };
  let state = start;
  const outputs = inOrder(project(direction.cell, sequence, weights).unbind(), direction).map((projected) => {
    state = stepOnce(direction.cell, projected, state, weights);
    return state[0];
  });
  const wanted = inputs.filter((_, i) => needs[i]);
  const found = grad([stack(inOrder(outputs, direction)), ...state], wanted, { gradOutputs, createGraph: true });
  return inputs.map((input) => found[wanted.indexOf(input)] ?? null);
}

/** From the order of time to that of the steps, or back. */
function inOrder<T>(items: readonly T[], { reverse }: Direction): readonly T[] {
  return reverse ? items.toReversed() : items;
}

function byGates(source: Tensor, dim: number, { gates }: Recurrence): Tensor {
  const axes = axesOf(source);
  return strided(source, axes.toSpliced(dim, 1, ...splitAxis(axes[dim], gates)));
}

function stepsOf(source: Tensor): Tensor[] {
  const [[length, stride], ...axes] = axesOf(source);
  return dimsFrom(0, length).map((time) => strided(source, axes, time * stride));
}
