import { Callback } from "../hooks/callback.ts";
import { check, isRecord, rule, wholeFrom } from "../options/checks.ts";
import type { Run } from "../run.ts";

const NAME = "GradientAccumulationScheduler";

/** Changes `accumulateGradBatches` by epoch: `{ 0: 8, 4: 2 }` means 8 for four epochs, and 2 from then on. */
export class GradientAccumulationScheduler extends Callback {
  /** The earliest epoch first, as objects order whole-number keys. */
  readonly #entries: [epoch: number, batches: number][];

  constructor(scheduling: Readonly<Record<number, number>>) {
    super();
    check(NAME, "the schedule", scheduling, rule("an object such as { 0: 8, 4: 2 }", isRecord));
    this.#entries = Object.entries(scheduling).map(([epoch, batches]) => {
      check(NAME, "an epoch", Number(epoch), wholeFrom(0));
      check(NAME, `the number of batches for epoch ${epoch}`, batches, wholeFrom(1));
      return [Number(epoch), batches];
    });
  }

  /** @internal */
  override beginFit({ settings, module }: Run): void {
    if (!module.automaticOptimization) throw new Error(`${NAME} does not work with manual optimization`);
    if (settings.accumulateGradBatches > 1) throw new Error(`${NAME} cannot be combined with accumulateGradBatches`);
  }

  /** How many batches make a step in that epoch. */
  batchesAt(epoch: number): number {
    return this.#entries.findLast(([from]) => from <= epoch)?.[1] ?? 1;
  }
}

export function accumulationAt({ hooks, settings }: Run, epoch: number): number {
  const scheduler = hooks.callbacks.find((callback) => callback instanceof GradientAccumulationScheduler);
  return scheduler?.batchesAt(epoch) ?? settings.accumulateGradBatches;
}
