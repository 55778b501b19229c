import type { StateDict } from "@kindling/nn";
import { getRandomState, type RandomState, scope } from "@kindling/tensor";
import type { Saved } from "../hooks/hooks.ts";
import { overrides } from "../hooks/module.ts";
import type { LossCheck } from "../logging/loss-check.ts";
import { parametersOf } from "../optimization/configuration.ts";
import { metricsIn } from "../support/metrics.ts";
import { modulesInEvalMode } from "../support/modes.ts";
import type { Progress } from "../support/progress.ts";
import { release, snapshot } from "../support/tensors.ts";
import { baseOf, fingerprintOf, pruned, withoutBase } from "./base.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { writeCheckpoint } from "./format.ts";
import { collectOnRankZero } from "./rank-states.ts";
import {
  type LoopState,
  type StateOwners,
  statefulCallbacks,
  type TrainingOwners,
  type TrainingState,
} from "./state.ts";

/** Gathers a run's state from its owners, and writes it. */
export class CheckpointSaver {
  readonly #owners: StateOwners;
  readonly #progress: Readonly<Progress>;
  readonly #lossCheck: LossCheck;
  #training: TrainingOwners | null = null;
  #pinned: LoopState | null = null;
  /** Each optimizer's groups at that time, without their parameters. */
  #pinnedGroups: object[][] = [];
  #pinnedRandom: RandomState | null = null;

  constructor(owners: StateOwners, progress: Readonly<Progress>, lossCheck: LossCheck) {
    this.#owners = owners;
    this.#progress = progress;
    this.#lossCheck = lossCheck;
  }

  /** From now on, checkpoints can resume training. */
  include(training: TrainingOwners): void {
    this.#training = training;
  }

  /** Has checkpoints hold the loop's state as it is now, for a stretch that a resumed run cannot begin inside. */
  async pinLoopState(): Promise<void> {
    await this.#owners.logs.flush();
    this.#pinned = scope(() => snapshot(this.#loopState()));
    const optimizers = this.#training?.optimization.optimizers.all ?? [];
    this.#pinnedGroups = optimizers.map(({ paramGroups }) => paramGroups.map(({ params, ...settings }) => settings));
  }

  unpinLoopState(): void {
    release(this.#pinned, "the validation ended");
    [this.#pinned, this.#pinnedGroups] = [null, []];
  }

  /** Likewise for this rank's random state, before it takes rank 0's at the end of a run. */
  pinRandomState(): void {
    this.#pinnedRandom = getRandomState();
  }

  /** New handles to the weights that validation scores: the module's, or a callback's. */
  evaluatedWeights(): StateDict {
    for (const callback of this.#owners.hooks.callbacks) {
      const weights = callback.evaluatedWeights?.();
      if (weights) return snapshot(weights);
    }
    return this.#owners.module.stateDict();
  }

  /** Writes the state to each of `paths`, in order. It refuses once training has diverged. */
  async save(paths: readonly string[], weightsOnly: boolean): Promise<void> {
    const { hooks, logs, strategy } = this.#owners;
    await this.#lossCheck.assertFinite();
    await strategy.assertSameWeights(weightsOnly ? "a checkpoint of weights" : "a checkpoint");
    // First, so that the logs on disk are never behind a checkpoint.
    for (const logger of logs.loggers) await logger.save?.();
    const base = await fingerprintOf(baseOf(this.#owners.module));
    const captured = scope(() => snapshot({ ...this.#capture(weightsOnly), base }));
    let held: Checkpoint | undefined;
    try {
      const checkpoint = { ...captured, stateDict: { ...captured.stateDict }, extra: {} };
      await hooks.all("onSaveCheckpoint", checkpoint);
      // Writing takes a while, and the hooks may have added tensors that their owners go on changing.
      held = scope(() => snapshot(checkpoint));
      const flat = await collectOnRankZero(strategy, held);
      if (flat) await writeCheckpoint(paths, flat);
    } finally {
      release([captured, held], "the checkpoint was written");
    }
    // The other ranks wait here for the files.
    await strategy.broadcast(0);
  }

  #capture(weightsOnly: boolean): Checkpoint {
    const { module, dataModule } = this.#owners;
    const { epoch, globalStep } = this.#pinned?.progress ?? this.#progress;
    const base = baseOf(module);
    const training = weightsOnly || !this.#training ? undefined : this.#trainingState(this.#training);
    return {
      epoch,
      globalStep,
      stateDict: withoutBase(this.evaluatedWeights(), base),
      hparams: module.hparams,
      extra: {},
      rankings: {},
      dataModule: dataModule?.stateDict?.(),
      training: training && { ...training, callbacks: pruned(training.callbacks, base) },
    };
  }

  #trainingState({ optimization: { optimizers }, experiment }: TrainingOwners): TrainingState {
    const { module } = this.#owners;
    const named = module.namedParameters();
    // The trainer zeroes gradients before it uses them again, unless a window is open or the module does the zeroing.
    const zeroedByTrainer =
      module.automaticOptimization && this.#progress.accumulated === 0 && !overrides(module, "optimizerZeroGrad");
    const optimized = new Set(zeroedByTrainer ? [] : optimizers.all.flatMap(parametersOf));
    const gradients = named.flatMap(([name, each]) => (optimized.has(each) && each.grad ? [[name, each.grad]] : []));
    return {
      ...(this.#pinned ?? this.#loopState()),
      optimizers: optimizers.all.map((optimizer, index) => {
        const state = optimizer.stateDict(named);
        for (const [place, settings] of this.#pinnedGroups[index]?.entries() ?? [])
          Object.assign(state.paramGroups[place], settings);
        return state;
      }),
      optimizerSteps: optimizers.steps,
      scaler: optimizers.scaler?.stateDict() ?? null,
      gradients: Object.fromEntries(gradients),
      experiment,
    };
  }

  #loopState(): LoopState {
    const { hooks, logs, module, strategy } = this.#owners;
    const { beforeLoading, ...progress } = this.#progress;
    // First, since a loader that has no seed yet takes one from the random state.
    const loaders = this.#training?.sources.map((source) => source.stateDict()) ?? [];
    if (beforeLoading) loaders[0] = { ...loaders[0], state: beforeLoading.loaderState };
    return {
      progress,
      loaders,
      random: this.#pinnedRandom ?? beforeLoading?.random ?? getRandomState(),
      worldSize: strategy.worldSize,
      schedulers: this.#training?.optimization.schedulers.map((driver) => driver.stateDict()) ?? [],
      logs: logs.stateDict(),
      metrics: statesOf(metricsIn(module)) as LoopState["metrics"],
      callbacks: statesOf(statefulCallbacks(hooks.callbacks)),
      loggers: logs.loggers.map((logger) => logger.stateDict?.() ?? null),
      frozen: module.namedParameters().flatMap(([name, { requiresGrad }]) => (requiresGrad ? [] : [name])),
      inEvalMode: modulesInEvalMode(module),
    };
  }
}

function statesOf(owners: ReadonlyMap<string, Pick<Saved, "stateDict">>): Record<string, unknown> {
  return Object.fromEntries(Array.from(owners, ([key, owner]) => [key, owner.stateDict?.()]));
}
