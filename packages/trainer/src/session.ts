import { type Device, defaultDevice } from "@kindling/tensor";
import { host } from "#host";
import { statefulCallbacks } from "./checkpoint/capture.ts";
import { Restoration } from "./checkpoint/restore.ts";
import { flatten } from "./checkpoint/tree.ts";
import { joinRandomStreams, splitRandomStreams } from "./data-parallel/random-streams.ts";
import { alignFeeds } from "./data-parallel/sharding.ts";
import { type Evaluated, type Evaluation, evaluate, STEPS } from "./loops/evaluate.ts";
import { Feed, listLoaders } from "./loops/feed.ts";
import { FitLoop } from "./loops/fit.ts";
import { overrides, type TrainingModule } from "./module.ts";
import { readConfiguration } from "./optimization/configuration.ts";
import { Optimization } from "./optimization/optimization.ts";
import { isNone } from "./options/trainer-options.ts";
import type { Run } from "./run.ts";

/** What a call was given. Loaders that are absent come from the data module. */
export interface Inputs {
  readonly train?: unknown;
  readonly evaluation?: unknown;
  /** The checkpoint to start from. */
  readonly path: string | null;
}

const LOADER_HOOKS = { Validation: "valDataloader", Test: "testDataloader", Predict: "predictDataloader" } as const;
const LIMITS = { Validation: "limitValBatches", Test: "limitTestBatches", Predict: "limitPredictBatches" } as const;

/** All of `fit`, from `prepareData` to `teardown`. Ctrl-C aborts it, and then ends the process. */
export async function runFit(run: Run, inputs: Inputs): Promise<void> {
  const interrupt = new AbortController();
  const signal = AbortSignal.any([...(run.signal ? [run.signal] : []), interrupt.signal, run.abortedElsewhere.signal]);
  run.signal = signal;
  const stopListening = host.onInterrupt(() => {
    if (run.isWriter) host.write("\nStopping after this step. Press Ctrl-C again to quit at once.\n");
    interrupt.abort();
  });
  let wasAborted = false;
  try {
    await inSession(run, () => fit(run, inputs));
  } catch (error) {
    wasAborted = signal.aborted && error === signal.reason;
    if (!wasAborted) throw error;
  } finally {
    stopListening();
  }
  // No rank leaves before rank 0 has closed its files.
  if (await run.strategy.onAnyRank(interrupt.signal.aborted)) host.exitInterrupted();
  else if (wasAborted) throw signal.reason;
}

/** All of `validate`, `test` or `predict`. */
export function runEvaluation(run: Run, kind: Evaluation, { evaluation, path }: Inputs): Promise<Evaluated> {
  const { module } = run;
  if (!module[STEPS[kind]] && !(kind === "Predict" && "forward" in module)) {
    throw new TypeError(`${run.stage}: the module has no ${STEPS[kind]}`);
  }
  return inSession(run, async () => {
    if (path) await Restoration.of(run, path, (restoration) => restoration.loadModel());
    const loaders = evaluation ?? (await run.dataModule?.[LOADER_HOOKS[kind]]?.());
    if (!loaders) throw new TypeError(`${run.stage}: give a loader, or a DataModule with ${LOADER_HOOKS[kind]}()`);
    await run.strategy.connect(module);
    run.evalFeeds = evaluationFeeds(run, kind, loaders);
    await alignFeeds(run.strategy, run.evalFeeds);
    splitRandomStreams(run);
    await startLoggers(run, null);
    return run.evalFeeds.length > 0 ? evaluate(run, kind) : { metrics: [], outputs: [] };
  });
}

/** Runs `body` between the setup and teardown hooks, and closes the loggers however it ends. */
async function inSession<R>(run: Run, body: () => Promise<R>): Promise<R> {
  const { hooks, dataModule, module, stage } = run;
  let result: R;
  try {
    if (run.isWriter) {
      await dataModule?.prepareData?.();
      await hooks.ofModule("prepareData");
    }
    // The other processes wait here for the data.
    await run.strategy.agreeOn(0);
    await dataModule?.setup?.(stage);
    await hooks.all("setup", stage);
    await hooks.ofModule("configureModel");
    run.device = deviceOf(module);
    result = await body();
    await run.logs.flush();
    await joinRandomStreams(run);
    await dataModule?.teardown?.(stage);
    await hooks.all("teardown", stage);
  } catch (error) {
    const wasAborted = run.signal?.aborted === true && error === run.signal.reason;
    run.brokeOff = true;
    // A second failure here would hide the one that matters. What is still on the device may well fail alike.
    await run.logs.flush().catch(() => {});
    await hooks.ofCallbacks("onException", error).catch(console.error);
    await closeLoggers(run, wasAborted ? "interrupted" : "failed").catch(console.error);
    throw error;
  }
  await closeLoggers(run, "success");
  return result;
}

async function fit(run: Run, inputs: Inputs): Promise<void> {
  const { hooks, module, settings } = run;
  if (!module.trainingStep) throw new TypeError("fit: the module has no trainingStep");
  if (!module.configureOptimizers) throw new TypeError("fit: the module has no configureOptimizers");
  if (!module.automaticOptimization && (settings.gradientClipVal > 0 || settings.accumulateGradBatches > 1)) {
    throw new Error("with manual optimization, clip and accumulate in trainingStep, not through the Trainer's options");
  }
  if (!module.automaticOptimization && run.strategy.exchangeGradients) {
    throw new Error("manual optimization cannot run on several ranks: gradients cannot be exchanged inside a step");
  }
  if (!module.automaticOptimization && run.strategy.exchangeGradients) {
    throw new Error("manual optimization runs in one process only, as a step cannot wait for the others' gradients");
  }
  // What would make the first checkpoint fail is found now, and not after an epoch of training.
  statefulCallbacks(hooks.callbacks);
  flatten(module.hparams, new Map(), ["hparams"]);
  if (!module.training) module.train();
  for (const callback of hooks.callbacks) callback.beginFit?.(run);

  const prepare = async (restoration?: Restoration): Promise<[FitLoop, Optimization]> => {
    await restoration?.loadModel();
    await run.strategy.connect(module);
    const feed = await openFeeds(run, inputs);
    for (const callback of hooks.callbacks) await callback.beforeOptimizers?.(run);
    const mode = { automatic: module.automaticOptimization, stepsAnyScheduler: overrides(module, "lrSchedulerStep") };
    const optimization = new Optimization(run, readConfiguration(await hooks.ofModule("configureOptimizers"), mode));
    const loop = new FitLoop(run, feed, optimization);
    run.optimization = optimization;
    await hooks.all("onFitStart");
    await restoration?.loadTraining(optimization);
    return [loop, optimization];
  };
  const [loop, optimization] = await (inputs.path ? Restoration.of(run, inputs.path, prepare) : prepare());
  if (!inputs.path) splitRandomStreams(run);
  await startLoggers(run, inputs.path ? run.progress.globalStep : null);
  await optimization.intercepting(() => loop.run());
  await run.logs.flush();
  await hooks.all("onFitEnd");
}

async function openFeeds(run: Run, inputs: Inputs): Promise<Feed> {
  const { dataModule, module, settings, strategy, logs } = run;
  const train = inputs.train ?? (await dataModule?.trainDataloader?.());
  if (!train) throw new TypeError("fit: give a loader, or a DataModule with trainDataloader()");
  const shard = { rank: strategy.rank, worldSize: strategy.worldSize, even: true };
  run.trainFeed = new Feed(train, "limitTrainBatches", settings.limitTrainBatches, shard);
  const validation = inputs.evaluation ?? (await dataModule?.valDataloader?.());
  if (module.validationStep) run.evalFeeds = evaluationFeeds(run, "Validation", validation);
  else if (validation) logs.warnOnce("fit has a validation loader, but the module has no validationStep");
  await alignFeeds(strategy, [run.trainFeed, ...run.evalFeeds]);
  return run.trainFeed;
}

function evaluationFeeds({ settings, strategy }: Run, kind: Evaluation, loaders: unknown): Feed[] {
  const limit = settings[LIMITS[kind]];
  const shard = { rank: strategy.rank, worldSize: strategy.worldSize };
  return isNone(limit) ? [] : listLoaders(loaders).map((loader) => new Feed(loader, LIMITS[kind], limit, shard));
}

async function startLoggers(run: Run, resumedStep: number | null): Promise<void> {
  for (const logger of run.loggers) {
    await logger.start?.(run.logDir, resumedStep);
    if (run.stage === "fit") await logger.logHyperparams?.(run.module.hparams);
  }
}

async function closeLoggers({ loggers }: Run, status: "success" | "failed" | "interrupted"): Promise<void> {
  for (const logger of loggers) {
    await logger.save?.();
    await logger.finalize?.(status);
  }
}

function deviceOf(module: TrainingModule): Device {
  return (module.parameters()[0] ?? module.buffers()[0])?.device ?? defaultDevice();
}
