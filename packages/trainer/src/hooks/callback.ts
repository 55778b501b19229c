import type { StateDict } from "@kindling/nn";
import { type Checked, checkOptions, is, type Rules } from "@kindling/tensor/internal";
import type { Trainer } from "../trainer.ts";
import type { Hooks, Saved } from "./hooks.ts";
import type { TrainingModule } from "./module.ts";

type Lead = [trainer: Trainer, module: TrainingModule];

/** Whether a batch ended with an optimizer step, and whether a validation followed it. */
export interface BatchOutcome {
  readonly stepped: boolean;
  readonly validated: boolean;
}

/** Training stops between two epochs, inside one, or because of a signal. */
export type StopReason = "finished" | "midEpoch" | "aborted";

export interface Callback extends Hooks<Lead>, Saved {
  /** Names its state in a checkpoint. Without one, state is matched by position. */
  readonly stateKey?: string;
  /** The loaders are open, and any checkpoint's weights and callback states are loaded. */
  onBeforeConfigureOptimizers?(...args: Lead): unknown;
  onSanityCheckStart?(...args: Lead): unknown;
  onSanityCheckEnd?(...args: Lead): unknown;
  /** After all that belongs to a batch, its validation and schedulers too. A checkpoint from here misses nothing. */
  onAfterTrainBatch?(...args: [...Lead, outcome: BatchOutcome]): unknown;
  /** Likewise after a whole epoch, which `trainer.currentEpoch` now counts. */
  onAfterTrainEpoch?(...args: Lead): unknown;
  /** Likewise when training stops, before the end hooks of an unfinished epoch. */
  onTrainStop?(...args: [...Lead, reason: StopReason]): unknown;
  /** Runs in place of the end hooks when a run fails or is aborted. */
  onException?(...args: [...Lead, error: unknown]): unknown;
  /** Synchronous. Hears how long each hook took, without the hooks inside it. */
  onHookTimed?(hook: string, milliseconds: number): void;
  /** Synchronous. Takes the place of `accumulateGradBatches`. */
  batchesPerStep?(epoch: number): number;
  /** Synchronous. The weights that validation scores and checkpoints hold, if they are not the module's. */
  evaluatedWeights?(): StateDict | null;
}

/** Extends the trainer through hooks. Subclass it, or pass a plain object with the hooks that you need. */
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: every merged member is optional
// biome-ignore lint/complexity/noStaticOnlyClass: it is a base class
export abstract class Callback {
  /**
   * Checks a constructor's options against a rule for each, and fills in their defaults. Given `[name, this]`, it also
   * makes setting an option on the callback throw.
   */
  static checkOptions<Given, Table extends Rules<NoInfer<Given & {}>>>(
    name: string | readonly [name: string, callback: Callback],
    options: Given,
    rules: (types: typeof is) => Table,
  ): Checked<Table, Given & {}> {
    return checkOptions(name, options, rules(is));
  }
}
