import { splitSeedsOf } from "@kindling/data/internal";
import type { OptimizerState } from "@kindling/optim";
import { type Device, scope, setRandomState } from "@kindling/tensor";
import { lastManualSeed } from "@kindling/tensor/internal";
import type { Saved } from "../hooks/hooks.ts";
import { metricsIn } from "../support/metrics.ts";
import { setModes } from "../support/modes.ts";
import type { Progress } from "../support/progress.ts";
import { release, snapshot } from "../support/tensors.ts";
import { completed, sameBase } from "./base.ts";
import { type Checkpoint, naming, readCheckpoint } from "./checkpoint.ts";
import { assertSameExperiment, type Experiment } from "./experiment.ts";
import { atSamePlaceInEpoch, forThisRank, openOnRankZero } from "./rank-states.ts";
import { type StateOwners, statefulCallbacks, type TrainingOwners, type TrainingState } from "./state.ts";

interface Source {
  readonly path: string;
  readonly device: Device;
  /** Whether training is to resume, or only the weights are wanted. */
  readonly resumes: boolean;
}

/** Hands a checkpoint's state to its owners, in the two parts that come before and after `configureOptimizers`. */
export class CheckpointRestorer {
  readonly #owners: StateOwners;
  readonly #source: Source;
  readonly #checkpoint: Checkpoint;
  /** What was there before, so that a checkpoint that turns out not to fit changes nothing. */
  readonly #replaced: { target: Saved; state: unknown }[] = [];

  private constructor(owners: StateOwners, source: Source, checkpoint: Checkpoint) {
    this.#owners = owners;
    this.#source = source;
    this.#checkpoint = checkpoint;
  }

  /** Reads the file, and lends `use` the means to load it. If `use` fails, what it loaded is put back. */
  static async open<R>(
    owners: StateOwners,
    source: Source,
    use: (restorer: CheckpointRestorer) => Promise<R>,
  ): Promise<R> {
    const { strategy } = owners;
    const { path, device, resumes } = source;
    const file = await openOnRankZero(strategy, path);
    const saved = await readCheckpoint(path, file, device, (part) => resumes || part !== "training");
    const checkpoint = await naming(path, async () => forThisRank(owners, saved));
    const restorer = new CheckpointRestorer(owners, source, checkpoint);
    const replaced = restorer.#replaced;
    try {
      return await use(restorer);
    } catch (error) {
      for (const { target, state } of replaced) await target.loadStateDict?.(state);
      throw error;
    } finally {
      release([saved, checkpoint, replaced.map(({ state }) => state)], "the checkpoint was loaded");
    }
  }

  /** The weights and the data module; for `fit`, also metrics and callbacks. */
  loadModel(): Promise<Pick<Progress, "epoch" | "globalStep">> {
    const { dataModule, hooks, module } = this.#owners;
    const checkpoint = this.#checkpoint;
    return naming(this.#source.path, async () => {
      const { metrics = {}, callbacks = {} } = this.#source.resumes ? this.#training() : {};
      await hooks.all("onLoadCheckpoint", checkpoint);
      const base = await sameBase(module, checkpoint.base);
      await this.#load(module, { ...Object.fromEntries(base), ...checkpoint.stateDict });
      await this.#load(dataModule, checkpoint.dataModule);
      const owned = metricsIn(module);
      for (const [path, state] of Object.entries(metrics)) {
        if (!owned.has(path)) throw new Error(`it holds the metric "${path}", which the module does not have`);
        await this.#load(owned.get(path), state);
      }
      for (const [key, state] of Object.entries(completed(callbacks, base)))
        await this.#load(statefulCallbacks(hooks.callbacks).get(key), state);
      return { epoch: checkpoint.epoch, globalStep: checkpoint.globalStep };
    });
  }

  assertBelongsTo(now: Experiment, mayBeFinished: boolean): Promise<void> {
    const { experiment, worldSize } = this.#training();
    const sameRanks = worldSize === this.#owners.strategy.worldSize;
    return naming(this.#source.path, async () =>
      assertSameExperiment(now, experiment, this.#checkpoint.hparams, sameRanks, mayBeFinished),
    );
  }

  /** Optimizers, schedulers, logs, the place in the data and the random state. */
  loadTraining(owners: TrainingOwners, maxEpochs: number): Promise<Progress> {
    const { logs, module, strategy } = this.#owners;
    const { sources, optimization } = owners;
    const { optimizers, schedulers } = optimization;
    return naming(this.#source.path, async () => {
      const training = atSamePlaceInEpoch(this.#training(), strategy.worldSize, sources[0]);
      assertFits(training, owners, maxEpochs);
      const named = module.namedParameters();
      const byName = optimizers.all.map((optimizer) => ({
        stateDict: (): unknown => optimizer.stateDict(named),
        loadStateDict: (state: OptimizerState): void => optimizer.loadStateDict(state, named),
      }));
      await this.#loadEach(byName, training.optimizers);
      await this.#loadEach(schedulers, training.schedulers);
      await this.#loadEach(sources, training.loaders);
      await this.#loadEach(logs.loggers, training.loggers);

      // Nothing from here on can fail.
      if (training.scaler) optimizers.scaler?.loadStateDict(training.scaler);
      Object.assign(optimizers.steps, training.optimizerSteps);
      const [frozen, gradients] = [new Set(training.frozen), new Map(Object.entries(training.gradients))];
      for (const [name, parameter] of named) {
        parameter.requiresGrad = !frozen.has(name);
        parameter.grad = gradients.get(name) ?? null;
      }
      setModes(module, training.inEvalMode);
      logs.loadStateDict(training.logs);
      setRandomState(training.random);
      return training.progress;
    });
  }

  #training(): TrainingState {
    const { training } = this.#checkpoint;
    if (training) return training;
    throw new Error("it holds only weights, so training cannot resume. Start from them with loadCheckpoint(path).");
  }

  async #load(target: Saved | null | undefined, state: unknown): Promise<void> {
    if (!target?.loadStateDict || state === undefined) return;
    const before = scope(() => snapshot(target.stateDict?.()));
    if (target.stateDict) this.#replaced.push({ target, state: before });
    await target.loadStateDict(state);
  }

  async #loadEach(targets: readonly Saved[], states: readonly unknown[]): Promise<void> {
    for (const [index, target] of targets.entries()) await this.#load(target, states[index] ?? undefined);
  }
}

function assertFits(saved: TrainingState, { sources, optimization }: TrainingOwners, maxEpochs: number): void {
  const { progress } = saved;
  const { optimizers, schedulers } = optimization;
  const assertSame = (what: string, then: unknown, now: unknown, advice = ""): void => {
    if (then !== now) throw new Error(`${what} was ${then} when it was saved, and is now ${now}${advice}`);
  };
  assertSame("the number of optimizers", saved.optimizers.length, optimizers.all.length);
  assertSame("the number of schedulers", saved.schedulers.length, schedulers.length);
  if (progress.epoch > maxEpochs)
    throw new Error(`it has trained for ${progress.epoch} epochs, which is past maxEpochs`);
  if (progress.next === "batches" && progress.batch > 0) {
    const advice = ". Inside an epoch, the data and the batch size must stay the same.";
    assertSame("the number of batches in an epoch", saved.loaders[0].length, sources[0].stateDict().length, advice);
  }
  assertSameSplits(saved, sources);
  if (progress.accumulated > 0) {
    const advice = ". Precision cannot change while gradients are accumulating.";
    assertSame("loss scaling", saved.scaler ? "on" : "off", optimizers.scaler ? "on" : "off", advice);
  }
}

function assertSameSplits({ loaders, random }: TrainingState, sources: TrainingOwners["sources"]): void {
  // Release 0.1 saved none. It split by the global seed, which is the saved one if the program never sets it.
  const unset = lastManualSeed().seed === undefined ? [random.seed] : [];
  for (const [index, { loader }] of sources.slice(0, loaders.length).entries()) {
    const { splits } = loaders[index];
    for (const { seed, manual } of splits?.length === 0 ? [] : splitSeedsOf(loader)) {
      const then = splits ?? (manual === undefined ? unset : [manual]);
      if (then.includes(seed)) continue;
      const advice =
        then.length > 0
          ? `Give randomSplit { seed: ${then.join(" or ")} }`
          : "Its own was drawn before manualSeed, and is lost";
      throw new Error(`it was trained on another split, and would be validated on samples that it has seen. ${advice}`);
    }
  }
}
