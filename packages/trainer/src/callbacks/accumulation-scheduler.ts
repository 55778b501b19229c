import { Callback } from "../hooks/callback.ts";
import type { TrainingModule } from "../hooks/module.ts";
import type { Trainer } from "../trainer.ts";

const NAME = "GradientAccumulationScheduler";

/** Changes `accumulateGradBatches` by epoch: `{ 0: 8, 4: 2 }` means 8 for four epochs, and 2 from then on. */
export class GradientAccumulationScheduler extends Callback {
  /** The earliest epoch first, as objects order whole-number keys. */
  readonly #entries: (readonly [epoch: number, batches: number])[];

  constructor(scheduling: Readonly<Record<number, number>>) {
    super();
    if (String(scheduling) !== "[object Object]")
      throw new TypeError(`${NAME}: expected an object such as { 0: 8, 4: 2 }`);
    this.#entries = Object.entries(scheduling).map(([key, batches]) => {
      const epoch = Number(key);
      Callback.checkOptions(`${NAME} at ${key}`, { epoch, batches }, (is) => ({
        epoch: is.whole(0),
        batches: is.whole(1),
      }));
      return [epoch, batches];
    });
  }

  override onBeforeConfigureOptimizers({ settings }: Trainer, module: TrainingModule): void {
    if (!module.automaticOptimization) throw new Error(`${NAME} does not work with manual optimization`);
    if (settings.accumulateGradBatches > 1) throw new Error(`${NAME} cannot be combined with accumulateGradBatches`);
  }

  override batchesPerStep(epoch: number): number {
    return this.#entries.findLast(([from]) => from <= epoch)?.[1] ?? 1;
  }
}
