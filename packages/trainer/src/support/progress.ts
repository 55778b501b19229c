import type { RandomState } from "@kindling/tensor";
import type { LoaderPosition } from "../data/batch-source.ts";
import type { BatchOutcome } from "../hooks/callback.ts";

/** Where a run stands. Only the loops change it. It is plain data, and goes into checkpoints as it is. */
export interface Progress {
  /** How many epochs have ended. */
  epoch: number;
  /** What this epoch does next: its start hooks, batches, its end hooks, or what follows those. */
  next: "start" | "batches" | "end" | "close";
  /** How many batches of this epoch are done. */
  batch: number;
  /** How many batches of all epochs are done. */
  totalBatches: number;
  /** On how many batches optimizers have stepped. */
  globalStep: number;
  /** The same, in this epoch. */
  epochSteps: number;
  /** How many batches have added to the gradients since the last step. */
  accumulated: number;
  /** Whether a validation is owed for the last batch. */
  validationDue: boolean;
  /** What `onAfterTrainBatch` has yet to hear of the last batch. */
  outcome: BatchOutcome | null;
  /** How many validations have ended, without the sanity check. */
  validations: number;
  /** How many evaluation batches are done, without the sanity check. */
  evalBatches: number;
  /** The random state before this epoch's first batch, from which an iterable is replayed. */
  epochRandom: RandomState | null;
  /** While a batch is loaded but not trained on: where the loader stood before, which checkpoints hold. */
  beforeLoading?: LoaderPosition;
}

export function newProgress(): Progress {
  return {
    epoch: 0,
    next: "start",
    batch: 0,
    totalBatches: 0,
    globalStep: 0,
    epochSteps: 0,
    accumulated: 0,
    validationDue: false,
    outcome: null,
    validations: 0,
    evalBatches: 0,
    epochRandom: null,
  };
}

export function describeStep({ epoch, batch, globalStep }: Pick<Progress, "epoch" | "batch" | "globalStep">): string {
  return `step ${globalStep} (epoch ${epoch}, batch ${batch})`;
}
