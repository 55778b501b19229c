import type { Expr } from "@kindling/graph";
import type { Tensor } from "../../../core/tensor.ts";
import { coordinate, Formula, map } from "../../../primitives/map.ts";
import { logistic, oneMinus } from "../../elementwise/smooth.ts";
import { linear } from "../../linalg/linear.ts";
import { times } from "../../linalg/product.ts";
import { part } from "../views.ts";

/** The weights of one cell, or of one direction of one layer. */
export interface CellWeights {
  readonly weightIh: Tensor;
  readonly weightHh: Tensor;
  readonly biasIh: Tensor | null;
  readonly biasHh: Tensor | null;
}

/** What tells RNN, LSTM and GRU apart. A state is a list of tensors, whose first is the output. */
export interface Recurrence {
  readonly name: string;
  readonly gates: number;
  /** The names of the state's parts, for errors. */
  readonly state: readonly string[];
  /** Whether the hidden bias is added to the input's part of the gates, once for all time steps. */
  readonly mergesBiases: boolean;
  /** One time step in differentiable ops, from the two parts of its gates. */
  step(fromInput: Tensor, fromHidden: Tensor, state: readonly Tensor[]): Tensor[];
  /**
   * The same in as few primitives as can be, on gates of `[batch, gates, hidden]` and a state of `[batch, 1, hidden]`.
   * It also gives what `retreat` needs.
   */
  advance(fromInput: Tensor, fromHidden: Tensor, state: readonly Tensor[]): { state: Tensor[]; kept: Tensor[] };
  /** From the gradient of the state after a step: those of the step's gates, and of the state before it. */
  retreat(grads: readonly Tensor[], step: Step): StepGradients;
}

export interface Step {
  readonly before: readonly Tensor[];
  readonly after: readonly Tensor[];
  readonly kept: readonly Tensor[];
}

export interface StepGradients {
  readonly fromInput: Tensor;
  readonly fromHidden: Tensor;
  /** The output's share leaves out what passes through the hidden weights, and is null if that is all. */
  readonly state: readonly (Tensor | null)[];
}

/** The part of the gates that does not depend on the state, so that all time steps share one product. */
export function project({ mergesBiases }: Recurrence, input: Tensor, weights: CellWeights): Tensor {
  const { weightIh, biasIh, biasHh } = weights;
  return linear(input, weightIh, mergesBiases && biasHh ? (biasIh?.add(biasHh) ?? biasHh) : biasIh);
}

/** One time step in differentiable ops. */
export function stepOnce(
  cell: Recurrence,
  projected: Tensor,
  state: readonly Tensor[],
  weights: CellWeights,
): Tensor[] {
  return cell.step(projected, linear(state[0], weights.weightHh, cell.mergesBiases ? null : weights.biasHh), state);
}

const gatesOf = (all: Tensor): Tensor[] => Array.from({ length: all.shape[1] }, (_, gate) => part(all, 1, gate, 1));
const byGate = (formula: Formula, like: Tensor, args: readonly Tensor[]): Tensor =>
  map(formula, [coordinate(like.shape, 1), ...args], { order: [0, 1, 2] });
const pick = (gate: Expr, ...values: Expr[]): Expr =>
  values.reduceRight((later, value, i) => gate.eq(i).select(value, later));
const logisticSlope = (y: Expr): Expr => y.mul(oneMinus(y));
const tanhSlope = (y: Expr): Expr => oneMinus(y.mul(y));

function elman(name: "tanh" | "relu", value: (x: Expr) => Expr, gradient: (grad: Expr, y: Expr) => Expr): Recurrence {
  const [forward, backward] = [new Formula((a: Expr, b: Expr): Expr => value(a.add(b))), new Formula(gradient)];
  return {
    name: "rnn",
    gates: 1,
    state: ["h"],
    mergesBiases: true,
    step: (fromInput, fromHidden) => [fromHidden.add(fromInput)[name]()],
    advance: (fromInput, fromHidden) => ({ state: [map(forward, [fromHidden, fromInput])], kept: [] }),
    retreat([grad], { after: [hidden] }) {
      const gates = map(backward, [grad, hidden]);
      return { fromInput: gates, fromHidden: gates, state: [null] };
    },
  };
}

export const ELMAN: Readonly<Record<"tanh" | "relu", Recurrence>> = {
  tanh: elman(
    "tanh",
    (x) => x.tanh(),
    (grad, y) => grad.mul(tanhSlope(y)),
  ),
  relu: elman(
    "relu",
    (x) => x.le(0).select(0, x),
    (grad, y) => y.le(0).select(0, grad),
  ),
};

const lstmGates = new Formula((gate, a, b) => gate.eq(2).select(a.add(b).tanh(), logistic(a.add(b))));
const lstmCell = new Formula((input, forget, candidate, cell) => forget.mul(cell).add(input.mul(candidate)));
const lstmHidden = new Formula((output, cell) => output.mul(cell.tanh()));
const lstmCellGradient = new Formula((dCell, dHidden, output, cell) =>
  dCell.add(dHidden.mul(output).mul(tanhSlope(cell.tanh()))),
);
const lstmGatesGradient = new Formula((gate, own, dHidden, dCell, input, candidate, cell, hidden) => {
  const throughCell = dCell.mul(pick(gate, candidate, cell, input));
  const slope = gate.eq(2).select(tanhSlope(own), logisticSlope(own));
  return gate.eq(3).select(dHidden.mul(hidden).mul(oneMinus(own)), throughCell.mul(slope));
});

export const LSTM_STEP: Recurrence = {
  name: "lstm",
  gates: 4,
  state: ["h", "c"],
  mergesBiases: true,
  step(fromInput, fromHidden, [, cell]) {
    const [input, forget, candidate, output] = fromHidden.add(fromInput).chunk(4, { dim: -1 });
    const next = forget.sigmoid().mul(cell).add(input.sigmoid().mul(candidate.tanh()));
    return [output.sigmoid().mul(next.tanh()), next];
  },
  advance(fromInput, fromHidden, [, cell]) {
    const gates = byGate(lstmGates, fromHidden, [fromHidden, fromInput]);
    const [input, forget, candidate, output] = gatesOf(gates);
    const next = map(lstmCell, [input, forget, candidate, cell]);
    return { state: [map(lstmHidden, [output, next]), next], kept: [gates] };
  },
  retreat([dHidden, dNext], { before: [, cell], after: [hidden, next], kept: [gates] }) {
    const [input, forget, candidate, output] = gatesOf(gates);
    const dCell = map(lstmCellGradient, [dNext, dHidden, output, next]);
    const dGates = byGate(lstmGatesGradient, gates, [gates, dHidden, dCell, input, candidate, cell, hidden]);
    return { fromInput: dGates, fromHidden: dGates, state: [null, map(times, [dCell, forget])] };
  },
};

/** The third is not yet a gate: it is the hidden part of the candidate, which the reset gate scales. */
const gruGates = new Formula((gate, hidden, input) => gate.eq(2).select(hidden, logistic(hidden.add(input))));
const gruCandidate = new Formula((input, reset, hidden) => input.add(reset.mul(hidden)).tanh());
const gruHidden = new Formula((candidate, update, hidden) => candidate.add(update.mul(hidden.sub(candidate))));
const [gruInputGradient, gruHiddenGradient] = [false, true].map(
  (isHidden) =>
    new Formula((gate, grad, reset, update, scaled, candidate, hidden) => {
      const inner = grad.mul(oneMinus(update)).mul(tanhSlope(candidate));
      const dUpdate = grad.mul(hidden.sub(candidate)).mul(logisticSlope(update));
      return pick(gate, inner.mul(scaled).mul(logisticSlope(reset)), dUpdate, isHidden ? inner.mul(reset) : inner);
    }),
);

export const GRU_STEP: Recurrence = {
  name: "gru",
  gates: 3,
  state: ["h"],
  mergesBiases: false,
  step(projected, product, [hidden]) {
    const [fromInput, fromHidden] = [projected, product].map((gates) => gates.chunk(3, { dim: -1 }));
    const [reset, update] = [0, 1].map((gate) => fromInput[gate].add(fromHidden[gate]).sigmoid());
    const candidate = fromInput[2].add(reset.mul(fromHidden[2])).tanh();
    return [candidate.add(update.mul(hidden.sub(candidate)))];
  },
  advance(fromInput, fromHidden, [hidden]) {
    const gates = byGate(gruGates, fromHidden, [fromHidden, fromInput]);
    const [reset, update, scaled] = gatesOf(gates);
    const candidate = map(gruCandidate, [part(fromInput, 1, 2, 1), reset, scaled]);
    return { state: [map(gruHidden, [candidate, update, hidden])], kept: [gates, candidate] };
  },
  retreat([grad], { before: [hidden], kept: [gates, candidate] }) {
    const [reset, update, scaled] = gatesOf(gates);
    const args = [grad, reset, update, scaled, candidate, hidden];
    const [fromInput, fromHidden] = [gruInputGradient, gruHiddenGradient].map((each) => byGate(each, gates, args));
    return { fromInput, fromHidden, state: [map(times, [grad, update])] };
  },
};
