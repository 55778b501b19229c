import { host } from "#host";
import { Callback } from "../hooks/callback.ts";
import type { TrainingModule } from "../module.ts";
import { checkOptions, either, oneOf, wholeFrom } from "../options/checks.ts";
import type { Trainer } from "../trainer.ts";

/** Prints the module's layers and their parameter counts when `fit` starts. */
export class ModelSummary extends Callback {
  readonly #maxDepth: number;

  /** `maxDepth` is how many levels of sub-modules to list: 1 by default, and `Infinity` for all. */
  constructor(options: { readonly maxDepth?: number } = {}) {
    super();
    checkOptions("ModelSummary", options, { maxDepth: either(wholeFrom(0), oneOf(Infinity)) });
    this.#maxDepth = options.maxDepth ?? 1;
  }

  override onFitStart(trainer: Trainer, module: TrainingModule): void {
    if (trainer.isGlobalZero) host.write(`${module.summary({ maxDepth: this.#maxDepth })}\n`);
  }
}
