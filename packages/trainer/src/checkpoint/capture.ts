import { storage } from "@kindling/io";
import type { MetricState } from "@kindling/metrics";
import type { GradScalerState, OptimizerState } from "@kindling/optim";
import { getRandomState, type RandomState, scope, type Tensor } from "@kindling/tensor";
import { collectOnRankZero, type RankState } from "../data-parallel/rank-states.ts";
import type { Callback } from "../hooks/callback.ts";
import type { Saved } from "../hooks/hooks.ts";
import { assertNotDiverged } from "../logging/divergence.ts";
import type { LogbookState } from "../logging/logbook.ts";
import { metricsIn } from "../logging/metric-values.ts";
import { modulesInEvalMode } from "../loops/evaluate.ts";
import type { FeedState } from "../loops/feed.ts";
import type { Progress } from "../loops/progress.ts";
import { overrides } from "../module.ts";
import { parametersOf } from "../optimization/configuration.ts";
import type { Optimization } from "../optimization/optimization.ts";
import type { ScheduleState } from "../optimization/schedule.ts";
import type { Run } from "../run.ts";
import { release, snapshot } from "../tensors.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { encodeCheckpoint, type HostCheckpoint } from "./format.ts";

/** The state that an epoch's end hooks change. */
export interface LoopState {
  readonly progress: Progress;
  readonly random: RandomState;
  readonly worldSize: number;
  /** The training loader's, then the validation loaders'. */
  readonly loaders: FeedState[];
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
  readonly schedulers: ScheduleState[];
  readonly scaler: GradScalerState | null;
  /** The gradients that a later batch will add to, by parameter name. */
  readonly gradients: Record<string, Tensor>;
  /** The rest is rank 0's. This is what differs on ranks 1 and up. */
  readonly otherRanks?: RankState[];
}

/** Writes the run's state to each of `paths`, in order. It refuses once training has diverged. */
export async function saveCheckpoint(run: Run, paths: readonly string[], weightsOnly: boolean): Promise<void> {
  await assertNotDiverged(run);
  // First, so that the logs on disk are never behind a checkpoint.
  for (const logger of run.loggers) await logger.save?.();
  const captured = scope(() => snapshot(capture(run, weightsOnly)));
  let onHost: HostCheckpoint | null;
  try {
    const checkpoint = { ...captured, stateDict: { ...captured.stateDict }, extra: {} };
    await run.hooks.all("onSaveCheckpoint", checkpoint);
    onHost = await collectOnRankZero(run, checkpoint);
  } finally {
    release(captured, "the checkpoint was written");
  }
  if (onHost) {
    const bytes = await encodeCheckpoint(onHost);
    for (const path of paths) await storage.write(path, bytes);
  }
  // The other ranks wait here for the files.
  await run.strategy.agreeOn(0);
}

/** Flush the logs first. The tensors in it are the caller's to free. */
export function captureLoop(run: Run): LoopState {
  const { module, trainFeed } = run;
  return scope(() =>
    snapshot({
      progress: run.progress,
      random: run.lastRandomState ?? getRandomState(),
      worldSize: run.strategy.worldSize,
      loaders: [...(trainFeed ? [trainFeed] : []), ...run.evalFeeds].map((feed) => feed.stateDict()),
      logs: run.logs.stateDict(),
      metrics: statesOf(metricsIn(module)) as LoopState["metrics"],
      callbacks: statesOf(statefulCallbacks(run.hooks.callbacks)),
      loggers: run.loggers.map((logger) => logger.stateDict?.() ?? null),
      frozen: module.namedParameters().flatMap(([name, { requiresGrad }]) => (requiresGrad ? [] : [name])),
      inEvalMode: run.evalModesBefore ?? modulesInEvalMode(module),
    }),
  );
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

function statesOf(owners: ReadonlyMap<string, Pick<Saved, "stateDict">>): Record<string, unknown> {
  return Object.fromEntries(Array.from(owners, ([key, owner]) => [key, owner.stateDict?.()]));
}

function capture(run: Run, weightsOnly: boolean): Checkpoint {
  const { epoch, globalStep } = run.stateAtCut?.progress ?? run.progress;
  return {
    epoch,
    globalStep,
    stateDict: run.evaluatedWeights(),
    hparams: run.module.hparams,
    extra: {},
    rankings: Object.fromEntries(
      run.hooks.callbacks.flatMap((each) => (each.ranking ? [[each.stateKey, each.ranking]] : [])),
    ),
    dataModule: run.dataModule?.stateDict?.(),
    training: weightsOnly || !run.optimization ? undefined : captureTraining(run, run.optimization),
  };
}

function captureTraining(run: Run, optimization: Optimization): TrainingState {
  const { module, progress } = run;
  const named = module.namedParameters();
  // The trainer zeroes gradients before it uses them again, unless a window is open or the module does the zeroing.
  const zeroedByTrainer =
    module.automaticOptimization && progress.accumulated === 0 && !overrides(module, "optimizerZeroGrad");
  const optimized = new Set(zeroedByTrainer ? [] : optimization.optimizers.flatMap(parametersOf));
  const gradients = named.flatMap(([name, each]) => (optimized.has(each) && each.grad ? [[name, each.grad]] : []));
  return {
    ...(run.stateAtCut ?? captureLoop(run)),
    optimizers: optimization.optimizers.map((optimizer) => optimizer.stateDict(named)),
    optimizerSteps: optimization.steps,
    schedulers: optimization.schedules.map((schedule) => schedule.stateDict()),
    scaler: optimization.scaler?.stateDict() ?? null,
    gradients: Object.fromEntries(gradients),
  };
}
