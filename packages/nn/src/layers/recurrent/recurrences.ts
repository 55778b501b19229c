import { linear, type Tensor } from "@kindling/tensor";

/** The weights of one cell, or of one direction of one layer. */
export interface CellWeights {
  readonly weightIh: Tensor;
  readonly weightHh: Tensor;
  readonly biasIh: Tensor | null;
  readonly biasHh: Tensor | null;
}

/** What tells RNN, LSTM and GRU apart. A state is a list of `[batch, hiddenSize]`, whose first is the output. */
export interface Recurrence {
  readonly gates: number;
  /** The names of the state's parts, for errors. */
  readonly state: readonly string[];
  /** The part of the gates that does not depend on the state, so that all time steps share one product. */
  project(input: Tensor, weights: CellWeights): Tensor;
  step(projected: Tensor, state: readonly Tensor[], weights: CellWeights): Tensor[];
}

export const ELMAN: Readonly<Record<"tanh" | "relu", Recurrence>> = {
  tanh: elman((x) => x.tanh()),
  relu: elman((x) => x.relu()),
};

export const LSTM_STEP: Recurrence = {
  gates: 4,
  state: ["h", "c"],
  project: projectWithBothBiases,
  step(projected: Tensor, [hidden, cell]: readonly Tensor[], { weightHh }: CellWeights): Tensor[] {
    const [input, forget, candidate, output] = linear(hidden, weightHh).add(projected).chunk(4, { dim: -1 });
    const next = forget.sigmoid().mul(cell).add(input.sigmoid().mul(candidate.tanh()));
    return [output.sigmoid().mul(next.tanh()), next];
  },
};

export const GRU_STEP: Recurrence = {
  gates: 3,
  state: ["h"],
  // The reset gate scales the hidden bias, so the two biases cannot be merged.
  project: (input: Tensor, { weightIh, biasIh }: CellWeights): Tensor => linear(input, weightIh, biasIh),
  step(projected: Tensor, [hidden]: readonly Tensor[], { weightHh, biasHh }: CellWeights): Tensor[] {
    const fromInput = projected.chunk(3, { dim: -1 });
    const fromHidden = linear(hidden, weightHh, biasHh).chunk(3, { dim: -1 });
    const [reset, update] = [0, 1].map((gate) => fromInput[gate].add(fromHidden[gate]).sigmoid());
    const candidate = fromInput[2].add(reset.mul(fromHidden[2])).tanh();
    return [candidate.add(update.mul(hidden.sub(candidate)))];
  },
};

function elman(activation: (x: Tensor) => Tensor): Recurrence {
  return {
    gates: 1,
    state: ["h"],
    project: projectWithBothBiases,
    step: (projected: Tensor, [hidden]: readonly Tensor[], { weightHh }: CellWeights): Tensor[] => [
      activation(linear(hidden, weightHh).add(projected)),
    ],
  };
}

function projectWithBothBiases(input: Tensor, { weightIh, biasIh, biasHh }: CellWeights): Tensor {
  return linear(input, weightIh, biasIh && biasHh ? biasIh.add(biasHh) : (biasIh ?? biasHh));
}
