import { Callback } from "../hooks/callback.ts";
import type { TrainingModule } from "../hooks/module.ts";
import type { Trainer } from "../trainer.ts";

/** Prints the module's layers and their parameter counts when `fit` starts. */
export class ModelSummary extends Callback {
  readonly #maxDepth: number;

  /** `maxDepth` is how many levels of sub-modules to list: 1 by default, and `Infinity` for all. */
  constructor(options?: { readonly maxDepth?: number }) {
    super();
    this.#maxDepth = Callback.checkOptions(["ModelSummary", this], options, (is) => ({
      maxDepth: is.either(is.whole(0), is.oneOf(Infinity)).default(1),
    })).maxDepth;
  }

  override onFitStart(trainer: Trainer, module: TrainingModule): void {
    trainer.print(`${module.summary({ maxDepth: this.#maxDepth })}\n`);
  }
}
