import { getRandomState, setRandomState } from "@kindling/tensor";
import type { CheckpointSaver } from "../checkpoint/save.ts";
import type { BatchSource } from "../data/batch-source.ts";
import type { Strategy } from "../data-parallel/strategy.ts";
import type { HookRunner } from "../hooks/hook-runner.ts";
import type { TrainingModule } from "../hooks/module.ts";
import type { Logbook } from "../logging/logbook.ts";
import type { LossCheck } from "../logging/loss-check.ts";
import type { Optimization } from "../optimization/optimization.ts";
import type { TrainerSettings } from "../options.ts";
import { isNone } from "../support/amounts.ts";
import { describeStep, type Progress } from "../support/progress.ts";
import { release } from "../support/tensors.ts";
import type { BatchRunner } from "./batch-runner.ts";
import type { EvaluationLoop } from "./evaluate.ts";
import { ValidationTiming } from "./validation-timing.ts";

/** Ranks compare their weights after the first step, and after every so many. */
const COMPARE_RANKS_EVERY_N_STEPS = 100;

interface Parts {
  /** The loop is what moves it on. The other parts only read it. */
  readonly progress: Progress;
  readonly settings: TrainerSettings;
  readonly module: TrainingModule;
  readonly strategy: Strategy;
  readonly hooks: HookRunner;
  readonly source: BatchSource;
  readonly runner: BatchRunner;
  readonly optimization: Optimization;
  readonly lossCheck: LossCheck;
  readonly validation: EvaluationLoop;
  readonly logs: Logbook;
  readonly checkpoints: CheckpointSaver;
  readonly abort: AbortController;
  shouldStop(): boolean;
}

/**
 * The epochs and batches of `fit`. `progress` always says what comes next, and moves on before each end hook, so the
 * loop can carry on from a checkpoint as if it had never stopped.
 */
export class FitLoop {
  readonly #parts: Parts;
  readonly #timing: ValidationTiming;

  constructor(parts: Parts) {
    const { settings, strategy, source, validation } = parts;
    this.#parts = parts;
    this.#timing = new ValidationTiming(settings, strategy, source.length, validation.sources.length > 0);
  }

  async run(isResumed: boolean): Promise<void> {
    const { checkpoints, hooks, lossCheck, progress, settings, strategy, validation } = this.#parts;
    if (!isResumed && validation.sources.length > 0 && settings.numSanityValSteps > 0) {
      await checkpoints.pinLoopState();
      await validation.checkSanity(settings.numSanityValSteps);
      checkpoints.unpinLoopState();
    }
    if (isNone(settings.limitTrainBatches)) return;

    await hooks.all("onTrainStart");
    // A checkpoint from inside a hook may have left its batch unfinished.
    if (progress.batch > 0) await this.#finishBatch();

    let isWhole = true;
    while (isWhole && (this.#batchesAreDone() || !(await this.#mustStop()))) isWhole = await this.#epoch();

    if (isWhole) await hooks.ofCallbacks("onTrainStop", "finished");
    await lossCheck.assertFinite();
    await strategy.assertSameWeights("the end of training");
    await hooks.all("onTrainEnd");
  }

  /** Returns false if training stopped before the epoch's last batch. */
  async #epoch(): Promise<boolean> {
    const { checkpoints, hooks, logs, module, optimization, progress, strategy } = this.#parts;
    if (progress.next === "start") {
      await hooks.all("onTrainEpochStart");
      progress.next = "batches";
      progress.epochRandom = getRandomState();
    }
    if (progress.next === "batches") await this.#batches();

    const isWhole = this.#batchesAreDone();
    if (!isWhole) {
      // The end hooks run for the part that was trained, but a checkpoint must still lead on to the rest.
      await hooks.ofCallbacks("onTrainStop", "midEpoch");
      await checkpoints.pinLoopState();
    }
    if (progress.next !== "close") {
      strategy.spanMetrics?.(module);
      await logs.reduceEpoch("train");
      progress.next = "close";
      await hooks.all("onTrainEpochEnd");
    }
    await logs.closeEpoch("train");
    if (isWhole) await optimization.stepPlateaus("epoch");
    Object.assign(progress, { epoch: progress.epoch + 1, next: "start", batch: 0, epochSteps: 0, epochRandom: null });
    if (isWhole) await hooks.ofCallbacks("onAfterTrainEpoch");
    return isWhole;
  }

  /** Loads batches and trains on them, until the epoch has no more or training must stop. */
  async #batches(): Promise<void> {
    const { runner, progress, settings, source } = this.#parts;
    const epoch = isNone(settings.overfitBatches) ? progress.epoch : 0;
    const pass = { epoch, device: runner.device, done: progress.batch, random: progress.epochRandom };
    let isEndedByModule = false;
    progress.beforeLoading = source.position();
    for await (const loaded of source.batches(pass)) {
      isEndedByModule = !(await runner.withBatch(loaded, null, (batch) => this.#batch(batch)));
      if (isEndedByModule) break;
      await this.#finishBatch();
      if (this.#batchesAreDone() || (await this.#mustStop())) return;
      progress.beforeLoading = source.position();
    }
    progress.beforeLoading = undefined;
    if (progress.batch === 0 && !isEndedByModule) {
      throw new Error(`the training loader gave no batches in epoch ${progress.epoch}`);
    }
    await this.#endEarly();
  }

  /** Returns false if the module ends the epoch instead. */
  async #batch(batch: unknown): Promise<boolean> {
    const { hooks, progress, strategy } = this.#parts;
    const batchIdx = progress.batch;
    const answer = await hooks.all("onTrainBatchStart", batch, batchIdx);
    if (hooks.moduleHas("onTrainBatchStart") && (await strategy.onAnyRank(answer === -1))) return false;
    const output = await this.#train(batch);
    await hooks.all("onTrainBatchEnd", output, batch, batchIdx);
    release(output, "onTrainBatchEnd returned");
    return true;
  }

  /** All that one batch changes: gradients, weights, optimizers, counters and schedulers. */
  async #train(batch: unknown): Promise<unknown> {
    const { runner, optimization, progress, source, strategy } = this.#parts;
    const isLast = progress.batch + 1 >= source.length;
    const { output, stepped } = await this.#atomically(() => optimization.trainOn(batch, isLast));
    if (stepped) this.#countStep();
    else if (optimization.isAutomatic) progress.accumulated++;
    progress.batch++;
    progress.totalBatches++;
    progress.beforeLoading = undefined;
    await strategy.shareBuffers?.();
    await runner.waitForDevice();
    await optimization.stepSchedulers("step");
    progress.validationDue = await this.#timing.isDueAfterBatch(progress);
    if (isLast) await this.#endBatches();
    progress.outcome = { stepped, validated: progress.validationDue };
    return output;
  }

  /** Does what the last batch would have done, had it been known to be the last. */
  async #endEarly(): Promise<void> {
    const { optimization, progress } = this.#parts;
    const stepped = progress.accumulated > 0;
    if (stepped) {
      await this.#atomically(() => optimization.stepAccumulated());
      this.#countStep();
    }
    await optimization.stepSchedulers("step");
    await this.#endBatches();
    progress.outcome = { stepped, validated: progress.validationDue };
    await this.#finishBatch();
  }

  /** If the batch fails, now or on a GPU a batch later, the counters and schedulers go back along with the tensors. */
  #atomically<R>(work: () => Promise<R>): Promise<R> {
    const { runner, optimization, progress } = this.#parts;
    const before = { ...progress };
    const random = getRandomState();
    const restoreOptimization = optimization.remember();
    const restore = (): void => {
      Object.assign(progress, before);
      setRandomState(random);
      restoreOptimization();
    };
    return runner.atomically({ place: () => describeStep(before), restore }, work);
  }

  #countStep(): void {
    const { progress } = this.#parts;
    progress.globalStep++;
    progress.epochSteps++;
    progress.accumulated = 0;
  }

  async #endBatches(): Promise<void> {
    const { optimization, progress } = this.#parts;
    await optimization.stepSchedulers("epoch");
    progress.validationDue ||= this.#timing.isDueAfterEpoch(progress);
    progress.next = "end";
  }

  /** Logs the batch's step, validates if that is due, and lets callbacks stop training or save a checkpoint. */
  async #finishBatch(): Promise<void> {
    const { runner, hooks, logs, optimization, progress, settings, strategy } = this.#parts;
    const { globalStep, outcome, validationDue } = progress;
    if (strategy.worldSize > 1) {
      await logs.syncStep();
      const compares = outcome?.stepped && globalStep % COMPARE_RANKS_EVERY_N_STEPS === 1;
      if (compares) await strategy.assertSameWeights(`step ${globalStep}`);
    }
    if (outcome?.stepped) logs.endStep("train", globalStep - 1, globalStep % settings.logEveryNSteps === 0);
    if (validationDue) await this.#validate();
    await optimization.stepPlateaus("batch");
    progress.outcome = null;
    if (outcome) await hooks.ofCallbacks("onAfterTrainBatch", outcome);
    await runner.yieldNowAndThen();
  }

  /** A checkpoint from inside a validation holds the state before it, so that a resumed run does all of it again. */
  async #validate(): Promise<void> {
    const { checkpoints, progress, validation } = this.#parts;
    await checkpoints.pinLoopState();
    await validation.run(() => {
      checkpoints.unpinLoopState();
      progress.validationDue = false;
      progress.validations++;
    });
    this.#timing.restartClock();
  }

  #batchesAreDone(): boolean {
    const { next } = this.#parts.progress;
    return next === "end" || next === "close";
  }

  /** Whether a limit is reached or a stop is asked for. After an abort on any rank it lets callbacks save, and throws. */
  async #mustStop(): Promise<boolean> {
    const { abort, hooks, progress, settings, shouldStop, strategy } = this.#parts;
    const { epoch, globalStep } = progress;
    if (epoch >= settings.maxEpochs || globalStep >= settings.maxSteps) return true;
    const mayStop = shouldStop() && epoch >= settings.minEpochs && globalStep >= settings.minSteps;
    if (!(await strategy.onAnyRank(mayStop || abort.signal.aborted))) return false;
    if (!(await strategy.onAnyRank(abort.signal.aborted))) return true;
    await hooks.ofCallbacks("onTrainStop", "aborted");
    abort.abort(new DOMException("fit was aborted on another rank", "AbortError"));
    throw abort.signal.reason;
  }
}
