import type { Optimizer } from "@kindling/optim";
import { accumulationAt } from "./callbacks/accumulation-scheduler.ts";
import { callbacksFor, defaultCallbacks } from "./callbacks/assemble.ts";
import { ModelCheckpoint } from "./callbacks/model-checkpoint.ts";
import { Timer } from "./callbacks/timer.ts";
import { saveCheckpoint } from "./checkpoint/capture.ts";
import { locate, runFolders } from "./checkpoint/locate.ts";
import { DataModule, type Loader, type Loaders } from "./data-module.ts";
import type { Callback } from "./hooks/callback.ts";
import type { Stage } from "./hooks/hooks.ts";
import { CsvLogger } from "./loggers/csv.ts";
import type { Logger } from "./loggers/logger.ts";
import type { Evaluated, Evaluation } from "./loops/evaluate.ts";
import { isLoader } from "./loops/feed.ts";
import { TrainingModule } from "./module.ts";
import type { ResolvedSchedulerConfig } from "./optimization/configuration.ts";
import { check, checkOptions, flag, isRecord, rule, show, text, warn } from "./options/checks.ts";
import { resolveSettings, type Settings, type TrainerOptions } from "./options/trainer-options.ts";
import { Run } from "./run.ts";
import { runEvaluation, runFit } from "./session.ts";

export interface RunOptions {
  /** A checkpoint's path, `"last"` or `"best"`. `fit` resumes from it; the others take its weights. */
  readonly ckptPath?: string;
  /** Ends the run, which then rejects with the signal's reason. `fit` first saves `last.ckpt`, to resume from. */
  readonly signal?: AbortSignal;
}

type BatchOf<M, Step extends string> =
  M extends Record<Step, (batch: infer B, ...rest: never[]) => unknown> ? B : never;
type ValBatchOf<M> = M extends { validationStep: unknown } ? BatchOf<M, "validationStep"> : unknown;
type PredictStep<M> = M extends { predictStep: unknown } ? "predictStep" : "forward";
type OutputOf<M> = M extends Record<PredictStep<M>, (...args: never[]) => infer Output> ? Output : never;
/** Loaders of `Batch`, or a data module whose method `Hook` gives them. */
type Source<Batch, Hook extends string> = Loaders<Batch> | (DataModule & Record<Hook, () => Awaitable<Loaders<Batch>>>);
type Awaitable<T> = T | Promise<T>;

const DEFAULT_MAX_EPOCHS = 1000;

/** Runs a `TrainingModule`'s loops, with callbacks, loggers and checkpoints. */
export class Trainer {
  readonly loggers: readonly Logger[];
  readonly #settings: Settings;
  readonly #defaultCallbacks: readonly Callback[];
  readonly #lacksLimit: boolean;
  #run: Run | null = null;
  /** The last `fit`, while the module still has its weights. */
  #fitted: Run | null = null;
  #isBusy = false;

  constructor(options: TrainerOptions = {}) {
    const settings = resolveSettings(options);
    const isLimited = [options.maxEpochs, options.maxSteps, options.maxTime].some((limit) => limit !== undefined);
    const isTimed = settings.callbacks.some(
      (callback) => callback instanceof Timer && callback.timeRemaining < Infinity,
    );
    this.#lacksLimit = !isLimited && !isTimed && !settings.fastDevRun;
    this.#settings = this.#lacksLimit ? { ...settings, maxEpochs: DEFAULT_MAX_EPOCHS } : settings;
    this.#defaultCallbacks = defaultCallbacks(settings);
    this.loggers = settings.logger === true ? [new CsvLogger()] : [settings.logger || []].flat();
  }

  /** Trains the module, on the device that it is on. Each call starts from step 0, unless it has a `ckptPath`. */
  fit<M extends TrainingModule>(
    module: M,
    data: DataModule & { trainDataloader(): Awaitable<Loader<BatchOf<M, "trainingStep">>> } & {
      valDataloader?(): Awaitable<Loaders<ValBatchOf<M>>>;
    },
    options?: RunOptions,
  ): Promise<void>;
  fit<M extends TrainingModule>(
    module: M,
    train: Loader<BatchOf<M, "trainingStep">>,
    options?: RunOptions,
  ): Promise<void>;
  fit<M extends TrainingModule>(
    module: M,
    train: Loader<BatchOf<M, "trainingStep">>,
    validation: Loaders<ValBatchOf<M>> | undefined,
    options?: RunOptions,
  ): Promise<void>;
  async fit(module: TrainingModule, data: unknown, third?: unknown, fourth?: RunOptions): Promise<void> {
    const [evaluation, options] = isRecord(third) && !isLoader(third) ? [undefined, third] : [third, fourth];
    if (this.#lacksLimit && this.isGlobalZero)
      warn(`fit has no maxEpochs, maxSteps or maxTime, so it ends after ${DEFAULT_MAX_EPOCHS} epochs`);
    await this.#start("fit", module, data, options, (run, train, path) => runFit(run, { train, evaluation, path }));
  }

  /** Runs `validationStep` over the data, and returns the epoch's logged values for each loader. */
  async validate<M extends TrainingModule>(
    module: M,
    data: Source<BatchOf<M, "validationStep">, "valDataloader">,
    options?: RunOptions,
  ): Promise<Record<string, number>[]> {
    return (await this.#evaluate("validate", "Validation", module, data, options)).metrics;
  }

  /** Runs `testStep` over the data, and returns the epoch's logged values for each loader. */
  async test<M extends TrainingModule>(
    module: M,
    data: Source<BatchOf<M, "testStep">, "testDataloader">,
    options?: RunOptions,
  ): Promise<Record<string, number>[]> {
    return (await this.#evaluate("test", "Test", module, data, options)).metrics;
  }

  /** Returns what `predictStep`, or else `forward`, gives for each batch, one loader after another. */
  async predict<M extends TrainingModule>(
    module: M,
    data: Source<BatchOf<M, PredictStep<M>>, "predictDataloader">,
    options?: RunOptions,
  ): Promise<OutputOf<M>[]> {
    return (await this.#evaluate("predict", "Predict", module, data, options)).outputs.flat() as OutputOf<M>[];
  }

  /** Saves the state of the run that is under way, or of the last `fit`. */
  async saveCheckpoint(path: string, options: { readonly weightsOnly?: boolean } = {}): Promise<void> {
    check("saveCheckpoint", "the path", path, text);
    const { weightsOnly = false } = checkOptions("saveCheckpoint", options, { weightsOnly: flag });
    await saveCheckpoint(this.#fitted ?? this.run, [path], weightsOnly);
  }

  /** Waits for the values that a GPU has yet to send back, which `callbackMetrics` otherwise gets a step late. */
  async flushLogs(): Promise<void> {
    await this.#run?.logs.flush();
  }

  /** The newest value of everything that was logged, except for evaluation's step values. */
  get callbackMetrics(): Record<string, number> {
    return Object.fromEntries(Array.from(this.#run?.logs.latest ?? [], ([name, { value }]) => [name, value]));
  }

  /** How many epochs have ended. */
  get currentEpoch(): number {
    return this.#run?.progress.epoch ?? 0;
  }

  /** On how many batches optimizers have stepped. Two optimizers that step on one batch count once. */
  get globalStep(): number {
    return this.#run?.progress.globalStep ?? 0;
  }

  /** How many times each optimizer has stepped with a gradient. */
  get optimizerSteps(): number[] {
    return [...(this.#fitted?.optimization?.steps ?? [])];
  }

  get optimizers(): readonly Optimizer[] {
    return this.#fitted?.optimization?.optimizers ?? [];
  }

  get lrSchedulerConfigs(): ResolvedSchedulerConfig[] {
    return this.#fitted?.optimization?.schedules.map(({ config }) => config) ?? [];
  }

  /** The batches in a training epoch, after limits; `Infinity` if that is not known. */
  get numTrainingBatches(): number {
    const feed = this.#fitted?.trainFeed;
    if (!feed) throw new Error("the number of batches is known only during fit, from configureOptimizers on");
    return feed.length;
  }

  /** What `globalStep` will be when the limits on epochs and steps are reached: the length of a schedule. */
  get estimatedSteppingBatches(): number {
    const { maxEpochs, maxSteps } = this.#settings;
    const batches = this.numTrainingBatches;
    if (maxEpochs === Infinity || batches === Infinity) return maxSteps;
    let steps = 0;
    for (let epoch = 0; epoch < maxEpochs && steps < maxSteps; epoch++) {
      steps += Math.ceil(batches / accumulationAt(this.#fitted as Run, epoch));
    }
    return Math.min(steps, maxSteps);
  }

  get sanityChecking(): boolean {
    return this.#run?.sanityChecking ?? false;
  }

  /** Set it to end `fit` after the batch under way, once `minEpochs` and `minSteps` allow. */
  get shouldStop(): boolean {
    return this.#run?.shouldStop ?? false;
  }

  set shouldStop(value: boolean) {
    this.run.shouldStop = value;
  }

  /** Whether this is the process that prints and writes files. */
  get isGlobalZero(): boolean {
    return this.#settings.strategy.rank === 0;
  }

  /** The folder of the run's logs and checkpoints; null before the first run. */
  get logDir(): string | null {
    return this.#run?.logDir || null;
  }

  get callbacks(): readonly Callback[] {
    return this.#run?.hooks.callbacks ?? callbacksFor(this.#settings, this.#defaultCallbacks);
  }

  /** The first `ModelCheckpoint`, if there is one. */
  get checkpointCallback(): ModelCheckpoint | null {
    return this.callbacks.find((callback) => callback instanceof ModelCheckpoint) ?? null;
  }

  /** @internal The run that is under way, or else the last one. */
  get run(): Run {
    if (this.#run) return this.#run;
    throw new Error("this Trainer has not run a module yet");
  }

  #evaluate(
    stage: Stage,
    kind: Evaluation,
    module: TrainingModule,
    data: unknown,
    options?: RunOptions,
  ): Promise<Evaluated> {
    return this.#start(stage, module, data, options, (run, evaluation, path) =>
      runEvaluation(run, kind, { evaluation, path }),
    );
  }

  async #start<R>(
    stage: Stage,
    module: TrainingModule,
    data: unknown,
    options: RunOptions = {},
    body: (run: Run, loaders: unknown, path: string | null) => Promise<R>,
  ): Promise<R> {
    if (!(module instanceof TrainingModule))
      throw new TypeError(`${stage}: expected a TrainingModule, not ${show(module)}`);
    const isSignal = rule("an AbortSignal", (value) => value instanceof AbortSignal);
    const { ckptPath, signal } = checkOptions(stage, options, { ckptPath: text, signal: isSignal });
    if (this.#isBusy) throw new Error(`${stage}: this Trainer is already running. Await each call before the next.`);
    signal?.throwIfAborted();
    this.#isBusy = true;
    try {
      const run = new Run(this, this.#settings, stage, module);
      run.signal = signal;
      run.dataModule = data instanceof DataModule ? data : null;
      run.loggers = run.isWriter ? this.loggers : [];
      run.hooks.callbacks = callbacksFor(this.#settings, this.#defaultCallbacks, module);
      const path = await this.#place(run, ckptPath);
      if (stage === "fit") this.#fitted = run;
      else if (path || this.#fitted?.module !== module) this.#fitted = null;
      else Object.assign(run.progress, this.#fitted.progress);
      this.#run = run;
      module.attach(run);
      return await body(run, run.dataModule ? undefined : data, path);
    } finally {
      this.#isBusy = false;
    }
  }

  /** Chooses the run's folder, and finds its checkpoint. Only `fit` from `"last"` carries on in an earlier run's. */
  async #place(run: Run, ckptPath: string | undefined): Promise<string | null> {
    const [path, logDir] = await run.strategy.agreeOn(
      run.isWriter ? await this.#search(run, ckptPath) : ([null, ""] as const),
    );
    run.logDir = logDir;
    return path;
  }

  async #search(run: Run, ckptPath: string | undefined): Promise<[path: string | null, logDir: string]> {
    const needsStorage = ckptPath || this.loggers.length > 0 || this.#settings.enableCheckpointing;
    const root = this.#settings.defaultRootDir.replace(/\/+$/, "");
    const { earlier, fresh } = needsStorage ? await runFolders(root) : { earlier: [], fresh: root };
    const own = this.logDir;
    const { path, logDir } = await locate(run, ckptPath, [...new Set([own ?? fresh, ...earlier])]);
    return [path, run.stage === "fit" ? ((ckptPath === "last" ? logDir : null) ?? fresh) : (own ?? fresh)];
  }
}
