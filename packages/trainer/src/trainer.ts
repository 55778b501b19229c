import { withStableSplits } from "@kindling/data/internal";
import type { StateDict } from "@kindling/nn";
import type { Optimizer } from "@kindling/optim";
import { check, checkOptions, fixOptions, is, isPlainObject, show } from "@kindling/tensor/internal";
import { host } from "#host";
import { ModelCheckpoint } from "./callbacks/model-checkpoint.ts";
import { Timer } from "./callbacks/timer.ts";
import { isLoader } from "./data/batch-source.ts";
import { SINGLE_PROCESS, type Strategy } from "./data-parallel/strategy.ts";
import { callbacksFor, defaultCallbacks } from "./default-callbacks.ts";
import type { Callback } from "./hooks/callback.ts";
import { DataModule, type Loader, type Loaders } from "./hooks/data-module.ts";
import type { Stage } from "./hooks/hooks.ts";
import { TrainingModule } from "./hooks/module.ts";
import { CsvLogger } from "./loggers/csv.ts";
import type { Logger } from "./loggers/logger.ts";
import type { LoggedReading } from "./logging/logbook.ts";
import type { MonitorOptions } from "./logging/monitor.ts";
import { withoutTrace } from "./loops/dry-run.ts";
import type { Evaluated, Evaluation } from "./loops/evaluate.ts";
import { withModule } from "./loops/module-lock.ts";
import type { ResolvedSchedulerConfig } from "./optimization/configuration.ts";
import { resolveSettings, type TrainerOptions, type TrainerSettings } from "./options.ts";
import { Session } from "./session.ts";
import { newProgress, type Progress } from "./support/progress.ts";
import { warn } from "./support/warn.ts";

export interface RunOptions {
  /** A checkpoint's path, `"last"` or `"best"`. `fit` resumes from it; the others take its weights. */
  readonly ckptPath?: string;
  /** Ends the run, which then rejects with the signal's reason. `fit` first saves `last.ckpt`, to resume from. */
  readonly signal?: AbortSignal;
}

type BatchOf<M, Method extends string> =
  M extends Record<Method, (batch: infer B, ...rest: never[]) => unknown> ? B : never;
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
  /** The options, with their defaults filled in. */
  readonly settings: TrainerSettings;
  /** Set it to end `fit` after the batch under way, once `minEpochs` and `minSteps` allow. */
  shouldStop = false;
  readonly #strategy: Strategy;
  readonly #defaultCallbacks: readonly Callback[];
  readonly #lacksLimit: boolean;
  /** The call that is under way, or else the last one. */
  #session: Session | null = null;
  /** The last `fit`, while the module still has its weights. */
  #fitted: Session | null = null;
  #hasFitted = false;
  #isBusy = false;
  #isDryRun = false;

  constructor(options: TrainerOptions = {}) {
    const settings = resolveSettings(options);
    const isLimited = [options.maxEpochs, options.maxSteps, options.maxTime].some((limit) => limit !== undefined);
    const isTimed = settings.callbacks.some(
      (callback) => callback instanceof Timer && callback.timeRemaining < Infinity,
    );
    this.#lacksLimit = !isLimited && !isTimed && !settings.fastDevRun;
    const { communicator } = settings;
    this.#strategy = communicator && communicator.worldSize > 1 ? host.dataParallel(communicator) : SINGLE_PROCESS;
    this.settings = Object.freeze(this.#lacksLimit ? { ...settings, maxEpochs: DEFAULT_MAX_EPOCHS } : settings);
    fixOptions(this, this.settings, { ...settings, maxTime: null, communicator: null });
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
    const [evaluation, options] = isPlainObject(third) && !isLoader(third) ? [undefined, third] : [third, fourth];
    if (this.#lacksLimit && this.isGlobalZero)
      warn(`fit has no maxEpochs, maxSteps or maxTime, so it ends after ${DEFAULT_MAX_EPOCHS} epochs`);
    await this.#start("fit", module, data, options, (session, train) => {
      const fit = (): Promise<void> => session.fit(train, evaluation);
      return this.#isDryRun ? fit() : this.#interruptibly(session.abort, fit);
    });
  }

  /** Runs `validationStep` over the data, and returns the epoch's logged values for each loader. */
  async validate<M extends TrainingModule>(
    module: M,
    data: Source<BatchOf<M, "validationStep">, "valDataloader">,
    options?: RunOptions,
  ): Promise<Record<string, number>[]> {
    return (await this.#evaluate("validate", module, data, options)).metrics;
  }

  /** Runs `testStep` over the data, and returns the epoch's logged values for each loader. */
  async test<M extends TrainingModule>(
    module: M,
    data: Source<BatchOf<M, "testStep">, "testDataloader">,
    options?: RunOptions,
  ): Promise<Record<string, number>[]> {
    return (await this.#evaluate("test", module, data, options)).metrics;
  }

  /** Returns what `predictStep`, or else `forward`, gives for each batch, one loader after another. */
  async predict<M extends TrainingModule>(
    module: M,
    data: Source<BatchOf<M, PredictStep<M>>, "predictDataloader">,
    options?: RunOptions,
  ): Promise<OutputOf<M>[]> {
    return (await this.#evaluate("predict", module, data, options)).outputs as OutputOf<M>[];
  }

  /** Saves the state of the run that is under way, or of the last `fit`, to one path or to each of several. */
  async saveCheckpoint(path: string | readonly string[], options?: { readonly weightsOnly?: boolean }): Promise<void> {
    check("saveCheckpoint", "the path", path, is.either(is.text, is.listOf(is.text)));
    const { weightsOnly } = checkOptions("saveCheckpoint", options, { weightsOnly: is.boolean.default(false) });
    await (this.#fitted ?? this.#current).checkpoints.save([path].flat(), weightsOnly);
  }

  /** From `onBeforeConfigureOptimizers`: trains with only these callbacks and no schedulers, and then undoes it. */
  async dryRun(maxSteps: number, callbacks: readonly Callback[]): Promise<void> {
    const { abort, call, hooks, source } = this.#current;
    if (!source || hooks.current !== "onBeforeConfigureOptimizers") {
      throw new Error("dryRun can be called only from a callback's onBeforeConfigureOptimizers");
    }
    const { accumulateGradBatches, gradientClipVal, gradientClipAlgorithm, precision, compile, communicator } =
      this.settings;
    const inherited = {
      accumulateGradBatches,
      gradientClipVal,
      gradientClipAlgorithm,
      precision,
      compile,
      communicator,
    };
    const trainer = new Trainer({ ...inherited, maxSteps, callbacks, logger: false });
    trainer.#isDryRun = true;
    const { module } = call;
    await withoutTrace(module, source, () =>
      trainer.fit(module as never, source.loader as never, { signal: abort.signal }),
    );
  }

  /** Waits for the values that a GPU has yet to send back, which `callbackMetrics` otherwise gets a step late. */
  async flushLogs(): Promise<void> {
    await this.#session?.logs.flush();
  }

  /** Sends a row straight to the loggers, at the present step. */
  logMetrics(values: Readonly<Record<string, number>>): void {
    this.#current.logs.writeRow(Object.entries(values));
  }

  /** The newest reading of a logged value, as rank 0 has it; null if there is no new one. Every rank must call it. */
  monitor(name: string, options?: MonitorOptions): Promise<LoggedReading | null> {
    return this.#current.monitor(name, options);
  }

  /** Rank 0's plain data, so that all ranks decide alike. Every rank must call it. */
  broadcast<T>(value: T): Promise<T> {
    return this.#strategy.broadcast(value);
  }

  /** On rank 0, writes to standard error or to a page's console. It adds no line break. */
  print(text: string): void {
    if (this.isGlobalZero) host.write(text);
  }

  /** New handles to the weights that validation scores: the module's, or with `WeightAveraging` their average. */
  evaluatedWeights(): StateDict {
    return this.#current.checkpoints.evaluatedWeights();
  }

  /** How many batches make an optimizer step in that epoch. */
  batchesPerStep(epoch: number): number {
    const { callbacks } = this.#fitted?.hooks ?? this;
    return (
      callbacks.find((each) => each.batchesPerStep)?.batchesPerStep?.(epoch) ?? this.settings.accumulateGradBatches
    );
  }

  /** The width of the terminal that `print` writes to, or null if lines cannot be redrawn there. */
  get terminalWidth(): number | null {
    return host.terminalWidth();
  }

  /** The newest reading of everything that was logged, except for evaluation's step values. */
  get loggedValues(): ReadonlyMap<string, LoggedReading> {
    return this.#session?.logs.latest ?? new Map();
  }

  /** The same, as plain numbers. */
  get callbackMetrics(): Record<string, number> {
    return Object.fromEntries(Array.from(this.loggedValues, ([name, { value }]) => [name, value]));
  }

  /** The newest training loss that has reached the host. */
  get lastLoss(): number | null {
    return this.#session?.lossCheck.loss ?? null;
  }

  get progress(): Readonly<Omit<Progress, "next" | "outcome" | "epochRandom" | "beforeLoading">> {
    return this.#session?.progress ?? newProgress();
  }

  /** How many epochs have ended. */
  get currentEpoch(): number {
    return this.progress.epoch;
  }

  /** On how many batches optimizers have stepped. Two optimizers that step on one batch count once. */
  get globalStep(): number {
    return this.progress.globalStep;
  }

  /** How many times each optimizer has stepped with a gradient. */
  get optimizerSteps(): number[] {
    return [...(this.#fitted?.optimization?.optimizers.steps ?? [])];
  }

  get optimizers(): readonly Optimizer[] {
    return this.#fitted?.optimization?.optimizers.all ?? [];
  }

  get lrSchedulerConfigs(): ResolvedSchedulerConfig[] {
    return this.#fitted?.optimization?.schedulers.map(({ config }) => config) ?? [];
  }

  /** The batches in a training epoch, after limits; `Infinity` if that is not known. */
  get numTrainingBatches(): number {
    const source = this.#fitted?.source;
    if (!source) throw new Error("the number of batches is known only during fit, from configureOptimizers on");
    return source.length;
  }

  /** Likewise for each loader that is being evaluated. */
  get numEvalBatches(): number[] {
    return this.#session?.evaluation?.sources.map(({ length }) => length) ?? [];
  }

  /** What `globalStep` will be when the limits on epochs and steps are reached: the length of a schedule. */
  get estimatedSteppingBatches(): number {
    const { maxEpochs, maxSteps } = this.settings;
    const batches = this.numTrainingBatches;
    if (maxEpochs === Infinity || batches === Infinity) return maxSteps;
    let steps = 0;
    for (let epoch = 0; epoch < maxEpochs && steps < maxSteps; epoch++) {
      steps += Math.ceil(batches / this.batchesPerStep(epoch));
    }
    return Math.min(steps, maxSteps);
  }

  /** The method that is running, or that last did. */
  get stage(): Stage | null {
    return this.#session?.call.stage ?? null;
  }

  get sanityChecking(): boolean {
    return this.#session?.evaluation?.sanityChecking ?? false;
  }

  /** Whether this is the process that prints and writes files. */
  get isGlobalZero(): boolean {
    return this.#strategy.rank === 0;
  }

  get worldSize(): number {
    return this.#strategy.worldSize;
  }

  /** The folder of the run's logs and checkpoints; null before the first run. */
  get logDir(): string | null {
    return this.#session?.placement.logDir || null;
  }

  /** The checkpoint that the run started from, with `"last"` and `"best"` resolved. */
  get ckptPath(): string | null {
    return this.#session?.placement.ckptPath ?? null;
  }

  get callbacks(): readonly Callback[] {
    return this.#session?.hooks.callbacks ?? callbacksFor(this.settings, this.#defaultCallbacks);
  }

  /** The first `ModelCheckpoint`, if there is one. */
  get checkpointCallback(): ModelCheckpoint | null {
    return this.callbacks.find((callback) => callback instanceof ModelCheckpoint) ?? null;
  }

  get #current(): Session {
    if (this.#session) return this.#session;
    throw new Error("this Trainer has not run a module yet");
  }

  #evaluate(kind: Evaluation, module: TrainingModule, data: unknown, options?: RunOptions): Promise<Evaluated> {
    return this.#start(kind, module, data, options, (session, loaders) => session.evaluate(kind, loaders));
  }

  async #start<R>(
    stage: Stage,
    module: TrainingModule,
    data: unknown,
    options: RunOptions | undefined,
    body: (session: Session, loaders: unknown) => Promise<R>,
  ): Promise<R> {
    if (!(module instanceof TrainingModule))
      throw new TypeError(`${stage}: expected a TrainingModule, not ${show(module)}`);
    const { ckptPath, signal } = checkOptions(stage, options, {
      ckptPath: is.optional(is.text),
      signal: is.optional(is.having("an AbortSignal", "throwIfAborted")),
    });
    if (this.#isBusy) throw new Error(`${stage}: this Trainer is already running. Await each call before the next.`);
    signal?.throwIfAborted();
    const [isDryRun, dataModule] = [this.#isDryRun, data instanceof DataModule ? data : null];
    const callbacks = isDryRun ? this.settings.callbacks : callbacksFor(this.settings, this.#defaultCallbacks, module);
    const session = new Session(this, this.#strategy, { stage, module, dataModule, callbacks, ckptPath, isDryRun });
    const onAbort = (): void => session.abort.abort(signal?.reason);
    signal?.addEventListener("abort", onAbort);
    this.#isBusy = true;
    try {
      return await withModule(session, async () => {
        await session.place(this.#session?.placement.ownsLogDir ? this.logDir : null, this.#hasFitted);
        this.#hasFitted ||= stage === "fit" && !isDryRun;
        if (stage === "fit") this.#fitted = session;
        else if (session.placement.ckptPath || this.#fitted?.call.module !== module) this.#fitted = null;
        else Object.assign(session.progress, this.#fitted.progress);
        [this.#session, this.shouldStop] = [session, false];
        module.attach(session);
        return withStableSplits(() => body(session, dataModule ? undefined : data));
      });
    } finally {
      signal?.removeEventListener("abort", onAbort);
      await session.folders.release();
      this.#isBusy = false;
    }
  }

  /** Ctrl-C and SIGTERM abort the fit, and then end the process. */
  async #interruptibly(abort: AbortController, fit: () => Promise<void>): Promise<void> {
    let wasAborted = false;
    const untilAborted = (): Promise<void> =>
      fit().catch((error: unknown) => {
        wasAborted = abort.signal.aborted && error === abort.signal.reason;
        if (!wasAborted) throw error;
      });
    const stop = (): void => {
      this.print("\nStopping after this step. Press Ctrl-C again to quit at once.\n");
      abort.abort();
    };
    // No rank leaves before rank 0 has closed its files.
    await host.interruptibly(untilAborted, stop, async (own) =>
      Math.max(...(await this.#strategy.gather("the end of fit", own))),
    );
    if (wasAborted) throw abort.signal.reason;
  }
}
