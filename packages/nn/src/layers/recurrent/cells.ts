import { scope, type Tensor } from "@kindling/tensor";
import { CELLS, type CellName, is, stepOnce } from "@kindling/tensor/internal";
import { reserve } from "../../module/fields.ts";
import { optionsOf } from "../layer.ts";
import { ELMAN_RULES, type ElmanOptions, Recurrent } from "./base.ts";

export interface CellOptions {
  readonly bias?: boolean;
}

const RULES = { bias: is.boolean.default(true) };

export abstract class RecurrentCell extends Recurrent {
  static override readonly stateNames: Readonly<Record<string, string>> = {
    weightIh: "weight_ih",
    weightHh: "weight_hh",
    biasIh: "bias_ih",
    biasHh: "bias_hh",
  };

  weightIh: Tensor;
  weightHh: Tensor;
  biasIh: Tensor | null;
  biasHh: Tensor | null;

  constructor(cell: CellName, inputSize: number, hiddenSize: number, options?: CellOptions) {
    super(cell, inputSize, hiddenSize);
    const weights = this.newWeights(inputSize, optionsOf(new.target, options, RULES).bias);
    this.weightIh = weights.weightIh;
    this.weightHh = weights.weightHh;
    this.biasIh = weights.biasIh;
    this.biasHh = weights.biasHh;
    reserve(this, "parameter", "biasIh", "biasHh");
    this.resetParameters();
  }

  protected step(input: Tensor, given: unknown): Tensor[] {
    this.checkInput(input, ["batch"]);
    return scope(() => {
      const state = this.initialState(given, [...input.shape.slice(0, -1), this.hiddenSize], input);
      return stepOnce(CELLS[this.cellName], input, state, this);
    });
  }
}

/** One time step of an `RNN`, from `[batch, inputSize]` to `[batch, hiddenSize]`. */
export class RNNCell extends RecurrentCell {
  constructor(inputSize: number, hiddenSize: number, options?: CellOptions & ElmanOptions) {
    const { nonlinearity, bias } = optionsOf(new.target, options, { ...RULES, ...ELMAN_RULES });
    super(nonlinearity, inputSize, hiddenSize, { bias });
  }

  forward(input: Tensor, hidden?: Tensor | null): Tensor {
    return this.step(input, hidden)[0];
  }
}

/** One time step of an `LSTM`. */
export class LSTMCell extends RecurrentCell {
  constructor(inputSize: number, hiddenSize: number, options?: CellOptions) {
    super("lstm", inputSize, hiddenSize, options);
  }

  forward(input: Tensor, state?: readonly [h: Tensor, c: Tensor] | null): [h: Tensor, c: Tensor] {
    const [hidden, cell] = this.step(input, state);
    return [hidden, cell];
  }
}

/** One time step of a `GRU`. */
export class GRUCell extends RecurrentCell {
  constructor(inputSize: number, hiddenSize: number, options?: CellOptions) {
    super("gru", inputSize, hiddenSize, options);
  }

  forward(input: Tensor, hidden?: Tensor | null): Tensor {
    return this.step(input, hidden)[0];
  }
}
