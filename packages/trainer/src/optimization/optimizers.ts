import { GradScaler, type Optimizer } from "@kindling/optim";
import type { Tensor } from "@kindling/tensor";
import { onRollback } from "@kindling/tensor/internal";
import { parametersOf } from "./configuration.ts";

/** The optimizers of a run: whose turn it is, how often each has stepped, and the loss scale that they share. */
export class Optimizers {
  readonly all: readonly Optimizer[];
  readonly scaler: GradScaler | null;
  /** For each optimizer, how many times it has stepped with a gradient. */
  readonly steps: number[];
  readonly #frequencies: readonly number[];
  readonly #unscaled = new Set<Optimizer>();
  #toggledOff: Tensor[] = [];

  constructor(all: readonly Optimizer[], frequencies: readonly number[], scalesLoss: boolean) {
    this.all = all;
    this.scaler = scalesLoss ? new GradScaler() : null;
    this.steps = all.map(() => 0);
    this.#frequencies = frequencies;
  }

  /** The positions of the optimizers whose turn it is at that step of an epoch. */
  activeAt(step: number): number[] {
    const frequencies = this.#frequencies;
    if (frequencies.length === 0) return [...this.all.keys()];
    let place = step % frequencies.reduce((sum, frequency) => sum + frequency);
    let index = 0;
    while (place >= frequencies[index]) place -= frequencies[index++];
    return [index];
  }

  countStep(index: number): void {
    if (this.all[index].paramGroups.some(({ params }) => params.some(({ grad }) => grad !== null))) this.steps[index]++;
  }

  unscale(optimizer: Optimizer): void {
    if (!this.scaler || this.#unscaled.has(optimizer)) return;
    this.scaler.unscale(optimizer);
    this.#unscaled.add(optimizer);
  }

  /** Waits for the end of the batch, as gradients that other optimizers have yet to use carry the old scale. */
  updateScale(): void {
    if (this.#unscaled.size > 0) this.scaler?.update();
    this.#unscaled.clear();
  }

  /** Freezes the parameters that belong only to other optimizers. */
  toggle(optimizer: Optimizer): void {
    this.untoggle();
    const own = new Set(parametersOf(optimizer));
    this.#toggledOff = this.all.flatMap(parametersOf).filter((each) => each.requiresGrad && !own.has(each));
    for (const parameter of this.#toggledOff) parameter.requiresGrad = false;
  }

  untoggle(): void {
    const frozen = this.#toggledOff;
    for (const parameter of frozen) parameter.requiresGrad = true;
    this.#toggledOff = [];
    onRollback(() => {
      this.#toggledOff = frozen;
    });
  }
}
