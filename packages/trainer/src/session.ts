import { getRandomState, setRandomState } from "@kindling/tensor";
import { lastManualSeed } from "@kindling/tensor/internal";
import { EarlyStopping } from "./callbacks/early-stopping.ts";
import { ModelCheckpoint } from "./callbacks/model-checkpoint.ts";
import { Timer } from "./callbacks/timer.ts";
import { describeExperiment } from "./checkpoint/experiment.ts";
import { CheckpointRestorer } from "./checkpoint/restore.ts";
import { CheckpointSaver } from "./checkpoint/save.ts";
import { type StateOwners, statefulCallbacks } from "./checkpoint/state.ts";
import { BatchSource, listLoaders } from "./data/batch-source.ts";
import { alignSources } from "./data/sharding.ts";
import { randomStateOf } from "./data-parallel/random-states.ts";
import type { Strategy } from "./data-parallel/strategy.ts";
import { Folders, type Placement } from "./folders.ts";
import type { Callback } from "./hooks/callback.ts";
import type { DataModule } from "./hooks/data-module.ts";
import { HookRunner } from "./hooks/hook-runner.ts";
import type { Stage } from "./hooks/hooks.ts";
import { overrides, type TrainerLink, type TrainingModule } from "./hooks/module.ts";
import { Logbook } from "./logging/logbook.ts";
import { LossCheck } from "./logging/loss-check.ts";
import { type Monitor, monitorOf } from "./logging/monitor.ts";
import { BatchRunner } from "./loops/batch-runner.ts";
import { EVALUATIONS, type Evaluated, type Evaluation, EvaluationLoop } from "./loops/evaluate.ts";
import { FitLoop } from "./loops/fit.ts";
import { readConfiguration } from "./optimization/configuration.ts";
import { Optimization } from "./optimization/optimization.ts";
import { isNone } from "./support/amounts.ts";
import { flatten } from "./support/json.ts";
import { newProgress } from "./support/progress.ts";
import type { Trainer } from "./trainer.ts";

/** What one call of `fit`, `validate`, `test` or `predict` was given. */
export interface Call {
  readonly stage: Stage;
  readonly module: TrainingModule;
  readonly dataModule: DataModule | null;
  readonly callbacks: readonly Callback[];
  readonly ckptPath: string | undefined;
  /** A fit that will be undone, and has no schedulers. */
  readonly isDryRun: boolean;
}

/** Builds the parts of one call, and runs a loop between the hooks that set it up and tear it down. */
export class Session implements TrainerLink {
  readonly trainer: Trainer;
  readonly call: Call;
  readonly abort = new AbortController();
  readonly progress = newProgress();
  readonly hooks: HookRunner;
  readonly logs: Logbook;
  readonly lossCheck: LossCheck;
  readonly runner: BatchRunner;
  readonly checkpoints: CheckpointSaver;
  readonly folders: Folders;
  placement: Placement = { logDir: "", ownsLogDir: false, ckptPath: null };
  source: BatchSource | null = null;
  evaluation: EvaluationLoop | null = null;
  optimization: Optimization | null = null;
  readonly monitor: Monitor;
  readonly #strategy: Strategy;
  readonly #owners: StateOwners;

  constructor(trainer: Trainer, strategy: Strategy, call: Call) {
    const { settings, isGlobalZero } = trainer;
    const { stage, module, dataModule, callbacks } = call;
    const { progress } = this;
    const loggers = isGlobalZero && stage !== "predict" ? trainer.loggers : [];
    const hooks = new HookRunner(this, module, callbacks);
    const logs = new Logbook({ module, strategy, progress, hooks }, loggers);
    [this.trainer, this.call, this.hooks, this.logs, this.#strategy] = [trainer, call, hooks, logs, strategy];
    this.#owners = { module, dataModule, hooks, logs, strategy };
    this.lossCheck = new LossCheck({ module, progress, settings, strategy, readback: logs.readback });
    this.runner = new BatchRunner(module, settings, hooks, logs);
    this.checkpoints = new CheckpointSaver(this.#owners, progress, this.lossCheck);
    this.folders = new Folders(settings.defaultRootDir, stage, callbacks, loggers);
    this.monitor = monitorOf(logs, strategy, () => {
      const hasValidated = progress.validations > 0 || !this.evaluation?.sources.length;
      return hasValidated && (progress.epoch > 0 || progress.next === "close");
    });
  }

  /** Chooses the call's folder, and finds its checkpoint. `own` is the folder of the trainer's last call. */
  async place(own: string | null, hasFitted: boolean): Promise<void> {
    const { isGlobalZero } = this.trainer;
    const placement = isGlobalZero ? await this.folders.claim(this.call.ckptPath, own, hasFitted) : this.placement;
    this.placement = await this.#strategy.broadcast(placement);
  }

  /** Loaders that are absent come from the data module. */
  fit(train: unknown, validation: unknown): Promise<void> {
    const { hooks, logs, progress } = this;
    const { module } = this.call;
    return this.#betweenSetupAndTeardown(async () => {
      this.#assertCanFit();
      if (module.training)
        module.training = true; // Said outright, so that it is not taken for a hidden module.
      else module.train();
      const [loop, optimization] = await this.#withCheckpoint((restorer) =>
        this.#prepareFit(train, validation, restorer),
      );
      const isResumed = this.placement.ckptPath !== null;
      await this.#start(isResumed ? progress.globalStep : null);
      await optimization.withStepHooks(() => loop.run(isResumed));
      await logs.flush();
      await hooks.all("onFitEnd");
    });
  }

  evaluate(kind: Evaluation, given: unknown): Promise<Evaluated> {
    const { module, dataModule } = this.call;
    const { step, loader } = EVALUATIONS[kind];
    if (!module[step] && !(kind === "predict" && "forward" in module)) {
      throw new TypeError(`${kind}: the module has no ${step}`);
    }
    return this.#betweenSetupAndTeardown(async () => {
      await this.#withCheckpoint(async (restorer) => Object.assign(this.progress, await restorer?.loadModel()));
      const loaders = given ?? (await dataModule?.[loader]?.());
      if (!loaders) throw new TypeError(`${kind}: give a loader, or a DataModule with ${loader}()`);
      await this.#strategy.connect(module);
      const loop = this.#openEvaluation(kind, loaders, this.abort.signal);
      await alignSources(this.#strategy, loop.sources);
      await this.#start(null);
      return loop.sources.length > 0 ? loop.run() : { metrics: [], outputs: [] };
    });
  }

  async #betweenSetupAndTeardown<R>(body: () => Promise<R>): Promise<R> {
    const { hooks, logs, trainer } = this;
    const { dataModule, stage } = this.call;
    const { signal } = this.abort;
    let result: R;
    try {
      if (trainer.isGlobalZero) {
        await dataModule?.prepareData?.();
        await hooks.ofModule("prepareData");
      }
      // The other processes wait here for the data.
      await this.#strategy.broadcast(0);
      await dataModule?.setup?.(stage);
      await hooks.all("setup", stage);
      await hooks.ofModule("configureModel");
      result = await body();
      await logs.flush();
      // So that what the script does next, such as splitting data, is again the same on every rank.
      if (!trainer.isGlobalZero) this.checkpoints.pinRandomState();
      if (trainer.worldSize > 1) setRandomState(await this.#strategy.broadcast(getRandomState()));
      await dataModule?.teardown?.(stage);
      await hooks.all("teardown", stage);
    } catch (thrown) {
      const error = await this.runner.recover(thrown);
      // A second failure here would hide the one that matters.
      await hooks.ofCallbacks("onException", error)?.catch(console.error);
      await logs
        .closeLoggers(signal.aborted && error === signal.reason ? "interrupted" : "failed")
        .catch(console.error);
      throw error;
    }
    await logs.closeLoggers("success");
    return result;
  }

  #assertCanFit(): void {
    const { module, callbacks } = this.call;
    const { gradientClipVal, accumulateGradBatches } = this.trainer.settings;
    if (!module.trainingStep) throw new TypeError("fit: the module has no trainingStep");
    if (!module.configureOptimizers) throw new TypeError("fit: the module has no configureOptimizers");
    if (!module.automaticOptimization && (gradientClipVal > 0 || accumulateGradBatches > 1)) {
      throw new Error(
        "with manual optimization, clip and accumulate in trainingStep, not through the Trainer's options",
      );
    }
    if (!module.automaticOptimization && this.#strategy.exchangeGradients) {
      throw new Error("manual optimization cannot run on several ranks: gradients cannot be exchanged inside a step");
    }
    // What would make the first checkpoint fail is found now, and not after an epoch of training.
    statefulCallbacks(callbacks);
    flatten(module.hparams, new Map(), ["hparams"]);
  }

  async #prepareFit(
    train: unknown,
    evaluation: unknown,
    restorer?: CheckpointRestorer,
  ): Promise<[FitLoop, Optimization]> {
    const { abort, runner, checkpoints, hooks, logs, lossCheck, monitor, progress, trainer } = this;
    const { module, dataModule, ckptPath, isDryRun } = this.call;
    const { settings } = trainer;
    const strategy = this.#strategy;
    Object.assign(progress, await restorer?.loadModel());
    await strategy.connect(module);

    const loader = train ?? (await dataModule?.trainDataloader?.());
    if (!loader) throw new TypeError("fit: give a loader, or a DataModule with trainDataloader()");
    const source = new BatchSource(loader, "limitTrainBatches", settings.limitTrainBatches, strategy, true);
    this.source = source;
    const loaders = evaluation ?? (await dataModule?.valDataloader?.());
    if (loaders && !module.validationStep)
      logs.warnOnce("fit has a validation loader, but the module has no validationStep");
    // It gets no signal, so that the checkpoint after an abort has its result.
    const validation = this.#openEvaluation("validate", module.validationStep && loaders);
    const sources = [source, ...validation.sources];
    await alignSources(strategy, sources);

    await hooks.ofCallbacks("onBeforeConfigureOptimizers");
    const mode = { automatic: module.automaticOptimization, stepsAnyScheduler: overrides(module, "lrSchedulerStep") };
    const configuration = readConfiguration(await hooks.ofModule("configureOptimizers"), mode);
    const shared = { settings, strategy, hooks, runner, lossCheck, logs, progress };
    const optimization = new Optimization(
      { ...configuration, schedulers: isDryRun ? [] : configuration.schedulers },
      { ...shared, module, monitor, batchesPerStep: (epoch) => trainer.batchesPerStep(epoch) },
    );
    this.optimization = optimization;
    const { seed } = await strategy.broadcast(lastManualSeed());
    const experiment = describeExperiment(module, configuration, source, settings, seed);
    if (ckptPath === "last") await restorer?.assertBelongsTo(experiment, this.#mayBeFinished());
    const shouldStop = (): boolean => trainer.shouldStop;
    const loop = new FitLoop({
      ...shared,
      module,
      source,
      optimization,
      validation,
      checkpoints,
      abort,
      shouldStop,
    });

    const training = { sources, optimization, experiment };
    checkpoints.include(training);
    await hooks.all("onFitStart");
    Object.assign(progress, await restorer?.loadTraining(training, settings.maxEpochs));
    return [loop, optimization];
  }

  /** Whether the checkpoint that was loaded may be the last of a run that went on to its end. */
  #mayBeFinished(): boolean {
    const { trainer, progress } = this;
    const { callbacks } = this.call;
    const { maxEpochs, maxSteps } = trainer.settings;
    const stoppers = callbacks.filter((each) => each instanceof EarlyStopping || each instanceof Timer);
    const hasStopped = stoppers.some((each) =>
      each instanceof Timer ? !each.timeRemaining : each.stoppedEpoch !== null,
    );
    if (progress.epoch >= maxEpochs || progress.globalStep >= maxSteps || hasStopped) return true;
    return !callbacks.some(
      (each) => each instanceof ModelCheckpoint && each.wouldSaveAgain(trainer, stoppers.length > 0),
    );
  }

  #openEvaluation(kind: Evaluation, loaders: unknown, signal?: AbortSignal): EvaluationLoop {
    const { runner, hooks, logs, progress } = this;
    const { module } = this.call;
    const { limit: name } = EVALUATIONS[kind];
    const limit = this.trainer.settings[name];
    const sources = listLoaders(isNone(limit) ? null : loaders).map(
      (each) => new BatchSource(each, name, limit, this.#strategy),
    );
    this.evaluation = new EvaluationLoop(kind, sources, {
      module,
      hooks,
      logs,
      runner,
      progress,
      signal,
      strategy: this.#strategy,
    });
    return this.evaluation;
  }

  #withCheckpoint<R>(use: (restorer?: CheckpointRestorer) => Promise<R>): Promise<R> {
    const [path, resumes] = [this.placement.ckptPath, this.call.stage === "fit"];
    return path ? CheckpointRestorer.open(this.#owners, { path, resumes, device: this.runner.device }, use) : use();
  }

  /** Nothing is written before this. */
  async #start(resumedStep: number | null): Promise<void> {
    const { logDir } = this.placement;
    const { module, stage } = this.call;
    const { rank } = this.#strategy;
    if (resumedStep === null) setRandomState(randomStateOf(rank, getRandomState()));
    if (rank === 0) await this.folders.prepare(logDir);
    for (const logger of this.logs.loggers) {
      await logger.start?.(logDir, resumedStep);
      if (stage === "fit") await logger.logHyperparams?.(module.hparams);
    }
  }
}
