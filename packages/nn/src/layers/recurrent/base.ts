import { type Shape, Tensor, zeros } from "@kindling/tensor";
import { blankCopy, CELLS, type CellName, type CellWeights, is, show } from "@kindling/tensor/internal";
import { assertSizes } from "../../checks.ts";
import { layerError } from "../../module/running.ts";
import { Layer } from "../layer.ts";
import { newParameter, resetUniform } from "../weights.ts";

export interface ElmanOptions {
  readonly nonlinearity?: "tanh" | "relu";
}

export const ELMAN_RULES = { nonlinearity: is.oneOf("tanh", "relu").default("tanh") };

/** What recurrent layers and their single-step cells share. */
export abstract class Recurrent extends Layer {
  readonly inputSize: number;
  readonly hiddenSize: number;
  readonly #cell: CellName;

  constructor(cell: CellName, inputSize: number, hiddenSize: number) {
    super();
    assertSizes(this, { inputSize, hiddenSize });
    this.inputSize = inputSize;
    this.hiddenSize = hiddenSize;
    this.#cell = cell;
  }

  resetParameters(): void {
    resetUniform(this.parameters(), this.hiddenSize);
  }

  /** @internal */
  override [blankCopy](): object {
    return Reflect.construct(Recurrent, [this.#cell, 1, 1], this.constructor);
  }

  protected get cellName(): CellName {
    return this.#cell;
  }

  protected newWeights(inputs: number, bias: boolean): CellWeights {
    const rows = CELLS[this.#cell].gates * this.hiddenSize;
    return {
      weightIh: newParameter([rows, inputs]),
      weightHh: newParameter([rows, this.hiddenSize]),
      biasIh: bias ? newParameter([rows]) : null,
      biasHh: bias ? newParameter([rows]) : null,
    };
  }

  /** `dims` names the input's dimensions before the last. The batch may be left out. */
  protected checkInput(input: Tensor, dims: readonly string[]): void {
    if ([dims.length, dims.length + 1].includes(input.ndim) && input.size(-1) === this.inputSize) return;
    throw layerError(this, `expected [${dims.join(", ")}, ${this.inputSize}], but the input is ${show(input.shape)}`);
  }

  /** The state that a caller gave, as a list in which each part has `shape`; zeros if they gave none. */
  protected initialState(given: unknown, shape: Shape, { device, dtype }: Tensor): Tensor[] {
    const names = CELLS[this.#cell].state;
    if (given === undefined || given === null) return names.map(() => zeros(shape, { device, dtype }));
    const parts = [given].flat();
    const shapes = parts.map((part) => show(part instanceof Tensor ? part.shape : part));
    if (parts.length === names.length && shapes.every((each) => each === show(shape))) return parts as Tensor[];
    const expected = names.length === 1 ? "have shape" : `be [${names.join(", ")}], each of shape`;
    throw layerError(this, `the state must ${expected} ${show(shape)}, but got ${shapes.join(" and ")}`);
  }
}
