import type { Optimizer } from "@kindling/optim";
import type { Tensor } from "@kindling/tensor";
import type { Checkpoint } from "../checkpoint/checkpoint.ts";

/** The trainer's method that is running. */
export type Stage = "fit" | "validate" | "test" | "predict";

type BatchStart<Lead extends unknown[]> = [...Lead, batch: unknown, batchIdx: number, dataloaderIdx: number];
type BatchEnd<Lead extends unknown[]> = BatchStart<[...Lead, output: unknown]>;

/**
 * The hooks that modules and callbacks share. Callbacks run first, and get the trainer and the module as their
 * first arguments. Hooks are awaited, except those marked synchronous, which run inside the compiled step.
 */
export interface Hooks<Lead extends unknown[]> {
  setup?(...args: [...Lead, stage: Stage]): unknown;
  teardown?(...args: [...Lead, stage: Stage]): unknown;
  onFitStart?(...args: Lead): unknown;
  onFitEnd?(...args: Lead): unknown;

  onTrainStart?(...args: Lead): unknown;
  onTrainEpochStart?(...args: Lead): unknown;
  /** The module may return -1 to end the epoch. */
  onTrainBatchStart?(...args: [...Lead, batch: unknown, batchIdx: number]): unknown;
  /** Synchronous. */
  onBeforeZeroGrad?(...args: [...Lead, optimizer: Optimizer]): void;
  /** Synchronous. */
  onBeforeBackward?(...args: [...Lead, loss: Tensor]): void;
  /** Synchronous. */
  onAfterBackward?(...args: Lead): void;
  /** Synchronous. The gradients are unscaled, and not yet clipped. */
  onBeforeOptimizerStep?(...args: [...Lead, optimizer: Optimizer, optimizerIdx: number]): void;
  /** `output` is what `trainingStep` returned, or a list of that if several optimizers had a turn. */
  onTrainBatchEnd?(...args: [...Lead, output: unknown, batch: unknown, batchIdx: number]): unknown;
  onTrainEpochEnd?(...args: Lead): unknown;
  onTrainEnd?(...args: Lead): unknown;

  onValidationStart?(...args: Lead): unknown;
  onValidationEpochStart?(...args: Lead): unknown;
  onValidationBatchStart?(...args: BatchStart<Lead>): unknown;
  onValidationBatchEnd?(...args: BatchEnd<Lead>): unknown;
  onValidationEpochEnd?(...args: Lead): unknown;
  onValidationEnd?(...args: Lead): unknown;

  onTestStart?(...args: Lead): unknown;
  onTestEpochStart?(...args: Lead): unknown;
  onTestBatchStart?(...args: BatchStart<Lead>): unknown;
  onTestBatchEnd?(...args: BatchEnd<Lead>): unknown;
  onTestEpochEnd?(...args: Lead): unknown;
  onTestEnd?(...args: Lead): unknown;

  onPredictStart?(...args: Lead): unknown;
  onPredictEpochStart?(...args: Lead): unknown;
  onPredictBatchStart?(...args: BatchStart<Lead>): unknown;
  onPredictBatchEnd?(...args: BatchEnd<Lead>): unknown;
  onPredictEpochEnd?(...args: Lead): unknown;
  onPredictEnd?(...args: Lead): unknown;

  /** It may edit the checkpoint, and add tensors and plain data to `checkpoint.extra`. */
  onSaveCheckpoint?(...args: [...Lead, checkpoint: Checkpoint]): unknown;
  /** Runs before anything is loaded. The checkpoint's tensors are freed afterwards, except those marked `keep()`. */
  onLoadCheckpoint?(...args: [...Lead, checkpoint: Checkpoint]): unknown;
}

/** Something whose state goes into checkpoints: plain objects, arrays, text, numbers, booleans, null and tensors. */
export interface Saved {
  stateDict?(): unknown;
  /** The tensors in `state` are freed afterwards, except those marked `keep()`. */
  loadStateDict?(state: unknown): unknown;
}
