import { getRandomState } from "@kindling/tensor";
import { captureLoop } from "../checkpoint/capture.ts";
import { assertNotDiverged } from "../logging/divergence.ts";
import type { Optimization } from "../optimization/optimization.ts";
import { flushAccumulated, trainOn } from "../optimization/training-batch.ts";
import { isNone, overfits } from "../options/trainer-options.ts";
import type { Run } from "../run.ts";
import { release } from "../tensors.ts";
import { withBatch } from "./batch.ts";
import { checkSanity, evaluate } from "./evaluate.ts";
import type { Feed } from "./feed.ts";
import { beginNextEpoch } from "./progress.ts";
import { ValidationTiming } from "./validation-timing.ts";

/**
 * The epochs of `fit`. `run.progress` always says what comes next, and moves on before each end hook, so the loop
 * can carry on from a checkpoint as if it had never stopped.
 */
export class FitLoop {
  readonly #run: Run;
  readonly #feed: Feed;
  readonly #optimization: Optimization;
  readonly #validation: ValidationTiming;

  constructor(run: Run, feed: Feed, optimization: Optimization) {
    this.#run = run;
    this.#feed = feed;
    this.#optimization = optimization;
    this.#validation = new ValidationTiming(run, feed.length);
  }

  async run(): Promise<void> {
    const run = this.#run;
    const { hooks, progress, settings } = run;
    if (!run.loadedFrom && run.evalFeeds.length > 0 && settings.numSanityValSteps > 0) await checkSanity(run);
    if (isNone(settings.limitTrainBatches)) return;
    await hooks.all("onTrainStart");
    // A checkpoint from inside a hook may still owe its batch a validation.
    if (progress.batch > 0) await this.#validateAndSchedule();
    while (this.#batchesAreDone() || !(await this.#mustStop())) await this.#epoch();
    if (!run.stateAtCut) await run.rest({ after: "stop", epoch: progress.epoch, why: "finished" });
    await assertNotDiverged(run);
    await hooks.all("onTrainEnd");
  }

  async #epoch(): Promise<void> {
    const run = this.#run;
    const { hooks, logs, progress } = run;
    const { epoch } = progress;
    if (progress.next === "start") {
      await hooks.all("onTrainEpochStart");
      progress.next = "batches";
      progress.epochRandom = getRandomState();
    }
    if (progress.next === "batches") await this.#batches();
    const isCut = !this.#batchesAreDone();
    if (isCut) {
      // The end hooks run for the part that was trained, but a checkpoint must still lead on to the rest.
      await run.rest({ after: "stop", epoch, why: "cut" });
      await logs.flush();
      run.stateAtCut = captureLoop(run);
    }
    if (progress.next !== "close") {
      await logs.reduceEpoch("train");
      progress.next = "close";
      await hooks.all("onTrainEpochEnd");
    }
    await logs.closeEpoch("train");
    if (!isCut) await this.#optimization.stepPlateaus("epoch");
    beginNextEpoch(progress);
    if (!isCut) await run.rest({ after: "epoch", epoch });
  }

  /** Trains until the epoch's batches are done, or the run must stop. */
  async #batches(): Promise<void> {
    const run = this.#run;
    const { progress, device } = run;
    const epoch = overfits(run.settings) ? 0 : progress.epoch;
    for await (const loaded of this.#feed.batches({
      epoch,
      device,
      done: progress.batch,
      random: progress.epochRandom,
    })) {
      const stepsBefore = progress.globalStep;
      if (!(await withBatch(run, loaded, 0, (batch) => this.#batch(batch)))) return this.#endEarly();
      await this.#afterBatch(stepsBefore);
      if (this.#batchesAreDone() || (await this.#mustStop())) return;
    }
    if (progress.batch === 0) throw new Error(`the training loader gave no batches in epoch ${progress.epoch}`);
    await this.#endEarly();
  }

  /** Returns false if the module ends the epoch instead. */
  async #batch(batch: unknown): Promise<boolean> {
    const run = this.#run;
    const { hooks, progress, strategy } = run;
    const batchIdx = progress.batch;
    const endsEpoch = (await hooks.all("onTrainBatchStart", batch, batchIdx)) === -1;
    if (run.module.onTrainBatchStart && (await strategy.onAnyRank(endsEpoch))) return false;
    const isLast = batchIdx + 1 >= this.#feed.length;
    const output = await trainOn(run, this.#optimization, batch, isLast);
    await strategy.shareBuffers?.();
    progress.batch++;
    progress.totalBatches++;
    await run.logs.keepUp();
    await this.#optimization.stepSchedulers("step");
    progress.validationDue = await this.#validation.isDueAfterBatch();
    if (isLast) await this.#endBatches();
    await hooks.all("onTrainBatchEnd", output, batch, batchIdx);
    release(output, "onTrainBatchEnd returned");
    return true;
  }

  /** Does what the last batch would have done, had it been known to be the last. */
  async #endEarly(): Promise<void> {
    const stepsBefore = this.#run.progress.globalStep;
    await flushAccumulated(this.#run, this.#optimization);
    await this.#optimization.stepSchedulers("step");
    await this.#endBatches();
    await this.#afterBatch(stepsBefore);
  }

  async #endBatches(): Promise<void> {
    const { progress } = this.#run;
    await this.#optimization.stepSchedulers("epoch");
    progress.validationDue ||= this.#validation.isDueAfterEpoch();
    progress.next = "end";
  }

  async #afterBatch(stepsBefore: number): Promise<void> {
    const run = this.#run;
    const { epoch, globalStep, validationDue: validated } = run.progress;
    const stepped = globalStep > stepsBefore;
    if (run.strategy.worldSize > 1) await run.logs.syncStep();
    if (stepped) run.logs.endStep("train", stepsBefore, globalStep % run.settings.logEveryNSteps === 0);
    await this.#validateAndSchedule();
    await run.rest({ after: "batch", epoch, stepped, validated });
    await run.yieldNowAndThen();
  }

  async #validateAndSchedule(): Promise<void> {
    const { progress } = this.#run;
    if (progress.validationDue) {
      await evaluate(this.#run, "Validation");
      this.#validation.restartClock();
    }
    await this.#optimization.stepPlateaus("batch");
  }

  #batchesAreDone(): boolean {
    const { next } = this.#run.progress;
    return next === "end" || next === "close";
  }

  /** Whether a limit is reached or a stop is asked for. After an abort it saves, and throws. */
  async #mustStop(): Promise<boolean> {
    const run = this.#run;
    const { settings, signal, strategy } = run;
    const { epoch, globalStep } = run.progress;
    if (run.stateAtCut || epoch >= settings.maxEpochs || globalStep >= settings.maxSteps) return true;
    const mayStop = run.shouldStop && epoch >= settings.minEpochs && globalStep >= settings.minSteps;
    if (!(await strategy.onAnyRank(mayStop || signal?.aborted === true))) return false;
    if (!(await strategy.onAnyRank(signal?.aborted === true))) return true;
    await run.rest({ after: "stop", epoch, why: "interrupted" });
    run.abortedElsewhere.abort(new DOMException("fit was aborted on another rank", "AbortError"));
    throw signal?.reason;
  }
}
