import { grad } from "../../../autograd/functional.ts";
import { enableGrad, isGradEnabled } from "../../../autograd/modes.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { where } from "../../elementwise/where.ts";
import { stack } from "../../shape/join.ts";
import { type Cell, stepOnce } from "./cells.ts";

export interface Direction {
  readonly cell: Cell;
  readonly reverse: boolean;
}

/** `isLive` is `[length, batch, 1]`. Where it is false, a step hands its state on unchanged. */
export type Inputs = readonly [
  sequence: Tensor,
  isLive: Tensor | null,
  weightIh: Tensor,
  weightHh: Tensor,
  biasIh: Tensor | null,
  biasHh: Tensor | null,
  ...start: Tensor[],
];

/** The output of every step and then the last state, in differentiable ops for each step. */
export function stepByStep(inputs: Inputs, { cell, reverse }: Direction): Tensor[] {
  const [sequence, isLive, weightIh, weightHh, biasIh, biasHh, ...start] = inputs;
  const steps = [...sequence.unbind().entries()];
  const outputs: Tensor[] = [];
  let state = start;
  for (const [time, input] of reverse ? steps.toReversed() : steps) {
    const next = stepOnce(cell, input, state, { weightIh, weightHh, biasIh, biasHh });
    state = isLive ? state.map((old, i) => where(isLive.select(0, time), next[i], old)) : next;
    outputs[time] = state[0];
  }
  return [stack(outputs), ...state];
}

/** For a second derivative, or under `vmap`: runs the steps again, and lets autograd do the rest. */
export function compositeGradients(
  gradOutputs: readonly Tensor[],
  given: Inputs,
  direction: Direction,
  needs: readonly boolean[],
): (Tensor | null)[] {
  const createGraph = isGradEnabled();
  return enableGrad(() => {
    // Clones, so that no gradient takes a way from one input to another.
    const inputs = given.map((input) => input?.clone() ?? null) as unknown as Inputs;
    const wanted = inputs.filter((_, i) => needs[i]) as Tensor[];
    for (const input of wanted) if (!input.requiresGrad) input.requiresGrad = true;
    const found = grad(stepByStep(inputs, direction), wanted, { gradOutputs, createGraph });
    return inputs.map((input) => found[wanted.indexOf(input as Tensor)] ?? null);
  });
}
