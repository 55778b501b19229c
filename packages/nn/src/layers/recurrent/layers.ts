import { cat, dropout, recurrence, scope, stack, Tensor, tensor } from "@kindling/tensor";
import { type CellName, type CellWeights, checkOptions, is, isPlainObject, show } from "@kindling/tensor/internal";
import { nameOf } from "../../checks.ts";
import { guarded, reserve } from "../../module/fields.ts";
import { layerError } from "../../module/running.ts";
import { refusal } from "../../module/watched.ts";
import { optionsOf } from "../layer.ts";
import { ELMAN_RULES, type ElmanOptions, Recurrent } from "./base.ts";

export interface RecurrentOptions {
  readonly numLayers?: number;
  readonly bias?: boolean;
  /** Inputs and outputs are `[batch, length, features]`, and not `[length, batch, features]`. States never are. */
  readonly batchFirst?: boolean;
  /** The probability of dropout between layers. */
  readonly dropout?: number;
  readonly bidirectional?: boolean;
}

/** The options of a recurrent layer's `forward`. */
export interface SequenceOptions {
  /**
   * How many steps each sequence of the batch has, in any order. The rest is padding: it is not read, its outputs are
   * zero, and the final state is that of a sequence's own last step, as with PyTorch's packed sequences.
   */
  readonly lengths?: Tensor | readonly number[] | null;
}

type Scanned = [output: Tensor, state: Tensor[]];

const RULES = {
  numLayers: is.whole(1).default(1),
  bias: is.boolean.default(true),
  batchFirst: is.boolean.default(false),
  dropout: is.fraction.default(0),
  bidirectional: is.boolean.default(false),
};

const SEQUENCE_RULES = {
  lengths: is.nullable(is.either(is.having<Tensor>("a tensor", "numel"), is.listOf(is.integer))).default(null),
};

export abstract class RecurrentLayers extends Recurrent {
  static override readonly stateNames: Readonly<Record<string, string>> = { weights: "" };

  readonly numLayers: number;
  readonly batchFirst: boolean;
  readonly bidirectional: boolean;
  dropout: number;
  /** By PyTorch's names, such as `weight_ih_l0` and `bias_hh_l1_reverse`. */
  readonly weights: Record<string, Tensor> = guarded({}, () => `${nameOf(this)}.weights`);

  constructor(cell: CellName, inputSize: number, hiddenSize: number, options?: RecurrentOptions) {
    super(cell, inputSize, hiddenSize);
    const { numLayers, bias, batchFirst, dropout: p, bidirectional } = optionsOf(new.target, options, RULES);
    this.numLayers = numLayers;
    this.batchFirst = batchFirst;
    this.bidirectional = bidirectional;
    this.dropout = p;
    for (let layer = 0; layer < numLayers; layer++) {
      for (const reverse of directionsOf(this)) {
        const weights = this.newWeights(layer === 0 ? inputSize : hiddenSize * directionsOf(this).length, bias);
        for (const [field, name] of namesOf(layer, reverse)) {
          const weight = weights[field];
          if (weight) this.weights[name] = weight;
          reserve(this.weights, "parameter", name);
        }
      }
    }
    this.resetParameters();
  }

  /** @internal */
  override [refusal](key: string, value: unknown): string | undefined {
    return Object.hasOwn(this.weights, key) ? `The parameter is weights.${key}.` : super[refusal](key, value);
  }

  /** Each part of a state is `[numLayers * directions, batch, hiddenSize]`. */
  protected run(input: Tensor, state: unknown, options?: SequenceOptions): Scanned {
    const [given, asked] = options === undefined && isPlainObject(state) ? [null, state] : [state, options];
    const { lengths } = checkOptions(nameOf(this), asked as SequenceOptions, SEQUENCE_RULES);
    this.checkInput(input, this.batchFirst ? ["batch", "length"] : ["length", "batch"]);
    const timeDim = input.ndim === 3 && this.batchFirst ? 1 : 0;
    if (input.shape[timeDim] === 0) throw layerError(this, `the input, ${show(input.shape)}, has no time steps`);
    const batch = input.ndim === 3 ? [input.shape[1 - timeDim]] : [];
    const stateShape = [this.numLayers * directionsOf(this).length, ...batch, this.hiddenSize];
    return scope(() => {
      const batched = (each: Tensor): Tensor => (batch.length > 0 ? each : each.unsqueeze(1));
      const asGiven = (each: Tensor): Tensor => (batch.length > 0 ? each : each.squeeze(1).clone());
      const initial = this.initialState(given, stateShape, input).map((part) => batched(part).unbind());
      const listed = lengths && !(lengths instanceof Tensor);
      const settings = {
        cell: this.cellName,
        lengths: listed ? tensor([...lengths], { dtype: "int32", device: input.device }) : lengths,
      };
      const final: Tensor[][] = [];
      let sequence = timeDim === 0 ? batched(input) : input.transpose(0, 1);
      for (let layer = 0; layer < this.numLayers; layer++) {
        if (layer > 0 && this.dropout > 0) sequence = dropout(sequence, { p: this.dropout, training: this.training });
        const outputs = directionsOf(this).map((reverse) => {
          const start = initial.map((part) => part[final.length]);
          const [ih, hh, biasIh, biasHh] = namesOf(layer, reverse).map(([, name]) => this.weights[name] ?? null);
          const [output, ...last] = recurrence(sequence, start, ih, hh, biasIh, biasHh, { ...settings, reverse });
          final.push(last);
          return output;
        });
        sequence = outputs.length === 1 ? outputs[0] : cat(outputs, { dim: -1 });
      }
      const output = timeDim === 0 ? asGiven(sequence) : sequence.transpose(0, 1).contiguous();
      return [output, initial.map((_, part) => asGiven(stack(final.map((last) => last[part]))))];
    });
  }
}

/** Whether each runs in reverse. */
function directionsOf({ bidirectional }: RecurrentLayers): boolean[] {
  return bidirectional ? [false, true] : [false];
}

function namesOf(layer: number, reverse: boolean): [field: keyof CellWeights, name: string][] {
  const suffix = `l${layer}${reverse ? "_reverse" : ""}`;
  return [
    ["weightIh", `weight_ih_${suffix}`],
    ["weightHh", `weight_hh_${suffix}`],
    ["biasIh", `bias_ih_${suffix}`],
    ["biasHh", `bias_hh_${suffix}`],
  ];
}

/** Those whose state is one tensor. */
abstract class LayersWithHidden extends RecurrentLayers {
  forward(
    input: Tensor,
    hidden?: Tensor | SequenceOptions | null,
    options?: SequenceOptions,
  ): [output: Tensor, hidden: Tensor] {
    const [output, [final]] = this.run(input, hidden, options);
    return [output, final];
  }
}

/** An Elman network. It returns the last layer's output at every step, and every layer's final state. */
export class RNN extends LayersWithHidden {
  constructor(inputSize: number, hiddenSize: number, options?: RecurrentOptions & ElmanOptions) {
    const { nonlinearity, ...rest } = optionsOf(new.target, options, { ...RULES, ...ELMAN_RULES });
    super(nonlinearity, inputSize, hiddenSize, rest);
  }
}

/** A long short-term memory. It returns the last layer's output at every step, and every layer's final state. */
export class LSTM extends RecurrentLayers {
  constructor(inputSize: number, hiddenSize: number, options?: RecurrentOptions) {
    super("lstm", inputSize, hiddenSize, options);
  }

  forward(
    input: Tensor,
    state?: readonly [h: Tensor, c: Tensor] | SequenceOptions | null,
    options?: SequenceOptions,
  ): [output: Tensor, state: [Tensor, Tensor]] {
    const [output, [hidden, cell]] = this.run(input, state, options);
    return [output, [hidden, cell]];
  }
}

/** A gated recurrent unit. It returns the last layer's output at every step, and every layer's final state. */
export class GRU extends LayersWithHidden {
  constructor(inputSize: number, hiddenSize: number, options?: RecurrentOptions) {
    super("gru", inputSize, hiddenSize, options);
  }
}
