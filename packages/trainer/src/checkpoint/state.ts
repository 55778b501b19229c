import type { MetricState } from "@kindling/metrics";
import type { GradScalerState, OptimizerState } from "@kindling/optim";
import type { RandomState, Tensor } from "@kindling/tensor";
import type { BatchSource, BatchSourceState } from "../data/batch-source.ts";
import type { Strategy } from "../data-parallel/strategy.ts";
import type { Callback } from "../hooks/callback.ts";
import type { DataModule } from "../hooks/data-module.ts";
import type { HookRunner } from "../hooks/hook-runner.ts";
import type { TrainingModule } from "../hooks/module.ts";
import type { Logbook, LogbookState } from "../logging/logbook.ts";
import type { Optimization } from "../optimization/optimization.ts";
import type { SchedulerDriverState } from "../optimization/scheduler-driver.ts";
import type { Progress } from "../support/progress.ts";
import type { Experiment } from "./experiment.ts";
import type { RankState } from "./rank-states.ts";

/** The state that a validation, or an epoch's end hooks, change. */
export interface LoopState {
  readonly progress: Progress;
  readonly random: RandomState;
  readonly worldSize: number;
  /** The training loader's, then the validation loaders'. */
  readonly loaders: BatchSourceState[];
  readonly schedulers: SchedulerDriverState[];
  readonly logs: LogbookState;
  readonly metrics: Record<string, MetricState>;
  readonly callbacks: Record<string, unknown>;
  readonly loggers: unknown[];
  /** The names of the parameters that are frozen, and of the modules that train in eval mode. */
  readonly frozen: string[];
  readonly inEvalMode: string[];
}

export interface TrainingState extends LoopState {
  readonly optimizers: OptimizerState[];
  readonly optimizerSteps: number[];
  readonly scaler: GradScalerState | null;
  /** The gradients that a later batch will add to, by parameter name. */
  readonly gradients: Record<string, Tensor>;
  readonly experiment?: Experiment;
  /** The rest is rank 0's. This is what differs on ranks 1 and up. */
  readonly otherRanks?: RankState[];
}

/** Whose state a checkpoint holds. */
export interface StateOwners {
  readonly module: TrainingModule;
  readonly dataModule: DataModule | null;
  readonly hooks: HookRunner;
  readonly logs: Logbook;
  readonly strategy: Strategy;
}

/** The same for what only `fit` has, from `configureOptimizers` on. */
export interface TrainingOwners {
  /** The training loader, then the validation loaders. */
  readonly sources: readonly BatchSource[];
  readonly optimization: Optimization;
  readonly experiment: Experiment;
}

/** The callbacks that have state, by their keys in a checkpoint. */
export function statefulCallbacks(callbacks: readonly Callback[]): Map<string, Callback> {
  const byKey = new Map<string, Callback>();
  let unnamed = 0;
  for (const callback of callbacks.filter(({ stateDict }) => stateDict)) {
    const key = callback.stateKey ?? `#${unnamed++}`;
    if (byKey.has(key)) throw new Error(`two callbacks have the stateKey "${key}", so their states would be mixed up`);
    byKey.set(key, callback);
  }
  return byKey;
}
