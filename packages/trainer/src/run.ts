import { type StateDict, withRoot } from "@kindling/nn";
import {
  compile,
  type Device,
  defaultDevice,
  detectAnomaly,
  type RandomState,
  scope,
  type Tensor,
  withPrecision,
} from "@kindling/tensor";
import { nextMacrotask } from "@kindling/tensor/internal";
import type { LoopState } from "./checkpoint/capture.ts";
import type { DataModule } from "./data-module.ts";
import type { Rest } from "./hooks/callback.ts";
import { Dispatcher } from "./hooks/dispatcher.ts";
import type { Stage } from "./hooks/hooks.ts";
import type { Logger } from "./loggers/logger.ts";
import { Logbook } from "./logging/logbook.ts";
import type { Feed } from "./loops/feed.ts";
import { newProgress, type Progress } from "./loops/progress.ts";
import type { TrainingModule } from "./module.ts";
import type { Optimization } from "./optimization/optimization.ts";
import type { Settings } from "./options/trainer-options.ts";
import type { Strategy } from "./strategy.ts";
import type { Trainer } from "./trainer.ts";

/** About a frame: the longest that the loop goes on without letting input, timers and signals in. */
const YIELD_AFTER_MS = 16;

/** One call of `fit`, `validate`, `test` or `predict`: the state that the loops and their parts share. */
export class Run {
  readonly trainer: Trainer;
  readonly settings: Settings;
  readonly strategy: Strategy;
  readonly stage: Stage;
  readonly module: TrainingModule;
  readonly hooks: Dispatcher;
  readonly logs: Logbook;
  signal: AbortSignal | undefined;
  /** Aborts `fit` on this rank when it has been aborted on another. */
  readonly abortedElsewhere = new AbortController();
  dataModule: DataModule | null = null;
  loggers: readonly Logger[] = [];
  logDir = "";
  device: Device = defaultDevice();
  progress: Progress = newProgress();
  trainFeed: Feed | null = null;
  evalFeeds: readonly Feed[] = [];
  optimization: Optimization | null = null;
  /** The checkpoint that it started from. */
  loadedFrom: string | null = null;
  /** Where the loop stood when it stopped inside an epoch, before that epoch's end hooks moved it on. */
  stateAtCut: LoopState | null = null;
  /** During evaluation, the names of the modules that were in eval mode before. */
  evalModesBefore: string[] | null = null;
  /** Where this rank's own random stream stood when the run ended, and it took rank 0's again. */
  lastRandomState: RandomState | null = null;
  hasHadBatch = false;
  /** Whether an error or an abort ended it, so that its epoch was never closed. */
  brokeOff = false;
  sanityChecking = false;
  shouldStop = false;
  /** The batch under way. */
  batch: { readonly value: unknown; readonly dataloaderIdx: number } | null = null;
  /** The copies of that batch's tensors on the device. */
  readonly transferred: Tensor[] = [];
  readonly #regions = new Map<string, (body: () => unknown) => unknown>();
  #lastYield = performance.now();

  constructor(trainer: Trainer, settings: Settings, stage: Stage, module: TrainingModule) {
    this.trainer = trainer;
    this.settings = settings;
    this.strategy = settings.strategy;
    this.stage = stage;
    this.module = module;
    this.hooks = new Dispatcher(trainer, module);
    this.logs = new Logbook(this);
  }

  /** Whether this is the process that prints and writes files. */
  get isWriter(): boolean {
    return this.strategy.rank === 0;
  }

  /** Runs `body` as one compiled step, which ends by sending off what it logged. Each `name` has its own plans. */
  region<R>(name: string, body: () => R): R {
    const { precision, detectAnomaly: detects } = this.settings;
    const step = (): R => {
      const result = withRoot(this.module, () => (detects ? detectAnomaly(body) : body()));
      this.logs.readback.send();
      return result;
    };
    if (!this.settings.compile) return scope(() => withPrecision(precision, step));
    let compiled = this.#regions.get(name);
    if (!compiled) {
      const named = Object.defineProperty((fn: () => unknown): unknown => fn(), "name", { value: name });
      compiled = compile(named, { precision });
      this.#regions.set(name, compiled);
    }
    return this.hooks.timed(`${name} (plan)`, () => compiled(step) as R);
  }

  async yieldNowAndThen(): Promise<void> {
    if (performance.now() - this.#lastYield < YIELD_AFTER_MS) return;
    await nextMacrotask();
    this.#lastYield = performance.now();
  }

  async rest(rest: Rest): Promise<void> {
    for (const callback of this.hooks.callbacks) await callback.atRest?.(this, rest);
  }

  /** New handles to the weights that validation scores: the module's, or their average. */
  evaluatedWeights(): StateDict {
    for (const callback of this.hooks.callbacks) {
      const weights = callback.evaluatedWeights?.();
      if (weights) return weights;
    }
    return this.module.stateDict();
  }
}
