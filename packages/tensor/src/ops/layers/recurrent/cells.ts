import { Expr } from "@kindling/graph";
import type { Tensor } from "../../../core/tensor.ts";
import { oneMinus } from "../../elementwise/smooth.ts";
import { linear } from "../../linalg/linear.ts";

/** The weights of one cell, or of one direction of one layer. */
export interface CellWeights {
  readonly weightIh: Tensor;
  readonly weightHh: Tensor;
  readonly biasIh: Tensor | null;
  readonly biasHh: Tensor | null;
}

/** What tells RNN, LSTM and GRU apart. A state is a list, whose first part is the output. */
export interface Cell {
  readonly gates: number;
  /** The names of the state's parts, for errors. */
  readonly state: readonly string[];
  /** How many values a step keeps for its gradient, after the state. */
  readonly kept: number;
  /** Whether the two parts of each gate are simply added, and so have one gradient. */
  readonly addsParts: boolean;
  /** One time step in differentiable ops, from the two parts of its gates. */
  step(fromInput: Tensor, fromHidden: Tensor, state: readonly Tensor[]): Tensor[];
  /** The same for one element. It gives the next state, and then what it keeps. */
  advance(fromInput: Expr[], fromHidden: Expr[], state: Expr[]): Expr[];
  /** From the gradient of the state after a step, the state before it, and all that `advance` gave. */
  retreat(grads: Expr[], before: Expr[], after: Expr[]): StepGradients;
}

export interface StepGradients {
  readonly fromHidden: Expr[];
  /** Unless the cell `addsParts`. */
  readonly fromInput?: Expr[];
  /** Of the state before. The output's share leaves out what passes through the hidden weights. */
  readonly state: Expr[];
}

export type CellName = "tanh" | "relu" | "lstm" | "gru";

/** One time step in differentiable ops. */
export function stepOnce(cell: Cell, input: Tensor, state: readonly Tensor[], weights: CellWeights): Tensor[] {
  const { weightIh, weightHh, biasIh, biasHh } = weights;
  return cell.step(linear(input, weightIh, biasIh), linear(state[0], weightHh, biasHh), state);
}

const sigmoidSlope = (y: Expr): Expr => y.mul(oneMinus(y));
const tanhSlope = (y: Expr): Expr => oneMinus(y.mul(y));

function elman(name: "tanh" | "relu", value: (x: Expr) => Expr, gradient: (grad: Expr, y: Expr) => Expr): Cell {
  return {
    gates: 1,
    state: ["h"],
    kept: 0,
    addsParts: true,
    step: (fromInput, fromHidden) => [fromHidden.add(fromInput)[name]()],
    advance: ([fromInput], [fromHidden]) => [value(fromHidden.add(fromInput))],
    retreat: ([grad], _, [hidden]) => ({ fromHidden: [gradient(grad, hidden)], state: [Expr.constant(0)] }),
  };
}

const lstm: Cell = {
  gates: 4,
  state: ["h", "c"],
  kept: 4,
  addsParts: true,
  step(fromInput, fromHidden, [, cell]) {
    const [input, forget, candidate, output] = fromHidden.add(fromInput).chunk(4, { dim: -1 });
    const next = forget.sigmoid().mul(cell).add(input.sigmoid().mul(candidate.tanh()));
    return [output.sigmoid().mul(next.tanh()), next];
  },
  advance(fromInput, fromHidden, [, cell]) {
    const sums = fromHidden.map((part, gate) => part.add(fromInput[gate]));
    const gates = sums.map((sum, gate) => (gate === 2 ? sum.tanh() : sum.sigmoid()));
    const [input, forget, candidate, output] = gates;
    const next = forget.mul(cell).add(input.mul(candidate));
    return [output.mul(next.tanh()), next, ...gates];
  },
  retreat([dHidden, dNext], [, cell], [hidden, next, input, forget, candidate, output]) {
    const dCell = dNext.add(dHidden.mul(output).mul(tanhSlope(next.tanh())));
    const fromHidden = [
      dCell.mul(candidate).mul(sigmoidSlope(input)),
      dCell.mul(cell).mul(sigmoidSlope(forget)),
      dCell.mul(input).mul(tanhSlope(candidate)),
      dHidden.mul(hidden).mul(oneMinus(output)),
    ];
    return { fromHidden, state: [Expr.constant(0), dCell.mul(forget)] };
  },
};

const gru: Cell = {
  gates: 3,
  state: ["h"],
  kept: 4,
  addsParts: false,
  step(projected, product, [hidden]) {
    const [fromInput, fromHidden] = [projected, product].map((gates) => gates.chunk(3, { dim: -1 }));
    const [reset, update] = [0, 1].map((gate) => fromInput[gate].add(fromHidden[gate]).sigmoid());
    const candidate = fromInput[2].add(reset.mul(fromHidden[2])).tanh();
    return [candidate.add(update.mul(hidden.sub(candidate)))];
  },
  advance(fromInput, fromHidden, [hidden]) {
    const [reset, update] = [0, 1].map((gate) => fromInput[gate].add(fromHidden[gate]).sigmoid());
    const candidate = fromInput[2].add(reset.mul(fromHidden[2])).tanh();
    return [candidate.add(update.mul(hidden.sub(candidate))), candidate, reset, update, fromHidden[2]];
  },
  retreat([grad], [hidden], [, candidate, reset, update, scaled]) {
    const inner = grad.mul(oneMinus(update)).mul(tanhSlope(candidate));
    const dReset = inner.mul(scaled).mul(sigmoidSlope(reset));
    const dUpdate = grad.mul(hidden.sub(candidate)).mul(sigmoidSlope(update));
    return {
      fromHidden: [dReset, dUpdate, inner.mul(reset)],
      fromInput: [dReset, dUpdate, inner],
      state: [grad.mul(update)],
    };
  },
};

export const CELLS: Readonly<Record<CellName, Cell>> = {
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
  lstm,
  gru,
};
