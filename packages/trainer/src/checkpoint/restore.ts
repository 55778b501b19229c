import { storage } from "@kindling/io";
import { scope, setRandomState } from "@kindling/tensor";
import { atSamePlaceInEpoch, forThisRank } from "../data-parallel/rank-states.ts";
import type { Saved } from "../hooks/hooks.ts";
import { metricsIn } from "../logging/metric-values.ts";
import { setModes } from "../loops/evaluate.ts";
import type { Optimization } from "../optimization/optimization.ts";
import type { Run } from "../run.ts";
import { release, snapshot } from "../tensors.ts";
import { statefulCallbacks, type TrainingState } from "./capture.ts";
import { type Checkpoint, naming, readCheckpoint } from "./checkpoint.ts";

/** Loads a checkpoint into a run, in the two parts that come before and after `configureOptimizers`. */
export class Restoration {
  readonly #run: Run;
  readonly #path: string;
  readonly #checkpoint: Checkpoint;
  /** What was there before, so that a checkpoint that turns out not to fit changes nothing. */
  readonly #replaced: { target: Saved; state: unknown }[] = [];

  private constructor(run: Run, path: string, checkpoint: Checkpoint) {
    this.#run = run;
    this.#path = path;
    this.#checkpoint = checkpoint;
  }

  /** Reads the file, and lends `use` the means to load it. If `use` fails, what it loaded is put back. */
  static async of<R>(run: Run, path: string, use: (restoration: Restoration) => Promise<R>): Promise<R> {
    // Only rank 0 need see the file.
    const [bytes] = await run.strategy.gatherBytes(run.isWriter ? await storage.read(path) : new Uint8Array(0));
    const saved = await readCheckpoint(path, bytes, run.device, (part) => run.stage === "fit" || part !== "training");
    const checkpoint = await naming(path, async () => forThisRank(run, saved));
    const restoration = new Restoration(run, path, checkpoint);
    const replaced = restoration.#replaced;
    try {
      return await use(restoration);
    } catch (error) {
      for (const { target, state } of replaced.toReversed()) await target.loadStateDict?.(state);
      throw error;
    } finally {
      release([saved, checkpoint, replaced.map(({ state }) => state)], "the checkpoint was loaded");
    }
  }

  /** The weights and the data module; for `fit`, also metrics and callbacks. */
  loadModel(): Promise<void> {
    const [run, checkpoint] = [this.#run, this.#checkpoint];
    return naming(this.#path, async () => {
      const training = run.stage === "fit" ? this.#training() : null;
      await run.hooks.all("onLoadCheckpoint", checkpoint);
      await this.#load(run.module, checkpoint.stateDict);
      await this.#load(run.dataModule, checkpoint.dataModule);
      Object.assign(run.progress, { epoch: checkpoint.epoch, globalStep: checkpoint.globalStep });
      run.loadedFrom = this.#path;
      if (!training) return;
      const metrics = metricsIn(run.module);
      for (const [path, state] of Object.entries(training.metrics)) {
        if (!metrics.has(path)) throw new Error(`it holds the metric "${path}", which the module does not have`);
        await this.#load(metrics.get(path), state);
      }
      for (const [key, callback] of statefulCallbacks(run.hooks.callbacks)) {
        if (Object.hasOwn(training.callbacks, key)) await this.#load(callback, training.callbacks[key]);
      }
    });
  }

  /** Optimizers, schedulers, logs, the place in the data and the random state. */
  loadTraining(optimization: Optimization): Promise<void> {
    const run = this.#run;
    return naming(this.#path, async () => {
      const training = atSamePlaceInEpoch(run, this.#training());
      this.#assertFits(training, optimization);
      const named = run.module.namedParameters();
      for (const [index, optimizer] of optimization.optimizers.entries()) {
        const byName = {
          stateDict: (): unknown => optimizer.stateDict(named),
          loadStateDict: (state: TrainingState["optimizers"][number]): void => optimizer.loadStateDict(state, named),
        };
        await this.#load(byName, training.optimizers[index]);
      }
      for (const [index, each] of optimization.schedules.entries()) await this.#load(each, training.schedulers[index]);
      const feeds = [run.trainFeed, ...run.evalFeeds];
      for (const [index, feed] of feeds.entries()) await this.#load(feed, training.loaders[index]);
      for (const [index, logger] of run.loggers.entries())
        await this.#load(logger, training.loggers[index] ?? undefined);

      // Nothing from here on can fail.
      if (training.scaler) optimization.scaler?.loadStateDict(training.scaler);
      optimization.steps = training.optimizerSteps;
      const [frozen, gradients] = [new Set(training.frozen), new Map(Object.entries(training.gradients))];
      for (const [name, parameter] of named) {
        parameter.requiresGrad = !frozen.has(name);
        parameter.grad = gradients.get(name) ?? null;
      }
      setModes(run.module, training.inEvalMode);
      run.logs.loadStateDict(training.logs);
      Object.assign(run.progress, training.progress);
      setRandomState(training.random);
    });
  }

  #training(): TrainingState {
    const { training } = this.#checkpoint;
    if (training) return training;
    throw new Error("it holds only weights, so training cannot resume. Start from them with loadCheckpoint(path).");
  }

  #assertFits(saved: TrainingState, { optimizers, schedules, scaler }: Optimization): void {
    const { settings, trainFeed } = this.#run;
    const assertSame = (what: string, then: unknown, now: unknown, advice = ""): void => {
      if (then !== now) throw new Error(`${what} was ${then} when it was saved, and is now ${now}${advice}`);
    };
    assertSame("the number of optimizers", saved.optimizers.length, optimizers.length);
    assertSame("the number of schedulers", saved.schedulers.length, schedules.length);
    if (saved.progress.epoch > settings.maxEpochs) {
      throw new Error(`it has trained for ${saved.progress.epoch} epochs, which is past maxEpochs`);
    }
    if (saved.progress.next === "batches" && saved.progress.batch > 0) {
      const advice = ". Inside an epoch, the data and the batch size must stay the same.";
      assertSame("the number of batches in an epoch", saved.loaders[0].length, trainFeed?.stateDict().length, advice);
    }
    if (saved.progress.accumulated > 0) {
      const advice = ". Precision cannot change while gradients are accumulating.";
      assertSame("loss scaling", saved.scaler ? "on" : "off", scaler ? "on" : "off", advice);
    }
  }

  async #load(target: Saved | null | undefined, state: unknown): Promise<void> {
    if (!target?.loadStateDict || state === undefined) return;
    if (target.stateDict) this.#replaced.push({ target, state: scope(() => snapshot(target.stateDict?.())) });
    await target.loadStateDict(state);
  }
}
