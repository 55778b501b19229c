import type { AnyMetric } from "@kindling/metrics";
import { Module } from "@kindling/nn";
import { clipGradNorm, clipGradValue, type Optimizer } from "@kindling/optim";
import type { BackwardOptions, Device, Tensor } from "@kindling/tensor";
import { blankCopy, check, is, isPlainObject } from "@kindling/tensor/internal";
import type { Logbook } from "../logging/logbook.ts";
import type { LogOptions } from "../logging/rules.ts";
import type { BatchRunner } from "../loops/batch-runner.ts";
import { type OptimizerConfiguration, parametersOf, type Scheduler } from "../optimization/configuration.ts";
import type { Optimization } from "../optimization/optimization.ts";
import { isMetric, type LoggedValue } from "../support/metrics.ts";
import { mapTensors, tensorsIn } from "../support/tensors.ts";
import type { Trainer } from "../trainer.ts";
import type { Callback } from "./callback.ts";
import type { Hooks } from "./hooks.ts";

/** What a module can reach of the call that runs it. */
export interface TrainerLink {
  readonly trainer: Trainer;
  readonly logs: Logbook;
  readonly runner: BatchRunner;
  readonly optimization: Optimization | null;
}

/** The loss, an object that holds it, or nothing to skip the batch. */
// biome-ignore lint/suspicious/noConfusingVoidType: a manual step need not return anything
export type StepOutput = Tensor | { readonly loss: Tensor; readonly [name: string]: unknown } | null | undefined | void;

export interface TrainingModule extends Hooks<[]> {
  /** Computes the loss of a batch. Synchronous, like the other steps. */
  trainingStep?(batch: unknown, batchIdx: number, optimizerIdx: number): StepOutput;
  validationStep?(batch: unknown, batchIdx: number, dataloaderIdx: number): unknown;
  testStep?(batch: unknown, batchIdx: number, dataloaderIdx: number): unknown;
  /** Without one, `predict` calls `forward(batch)`. */
  predictStep?(batch: unknown, batchIdx: number, dataloaderIdx: number): unknown;
  configureOptimizers?(): OptimizerConfiguration | Promise<OptimizerConfiguration>;
  /** Callbacks to add to the trainer's. */
  configureCallbacks?(): Callback | readonly Callback[];
  /** Runs first, and in one process only: the place to download data. */
  prepareData?(): unknown;
  /** Runs after `setup` and before a checkpoint is loaded: the place to build layers late. */
  configureModel?(): unknown;
  /** Returns the batch to use. */
  onBeforeBatchTransfer?(batch: unknown, dataloaderIdx: number): unknown;
  /** Returns the batch to use. */
  onAfterBatchTransfer?(batch: unknown, dataloaderIdx: number): unknown;
}

/** A model together with how it is trained and evaluated. Write `trainingStep` and `configureOptimizers`. */
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: every merged member is optional
export abstract class TrainingModule extends Module {
  /** Set it to false to zero gradients, call `manualBackward`, and step optimizers and schedulers yourself. */
  automaticOptimization = true;
  /** Plain data that goes to the loggers and into checkpoints. */
  hparams: Record<string, unknown> = {};
  #link: TrainerLink | null = null;

  /** The trainer that is running this module, or that last did. */
  get trainer(): Trainer {
    return this.#running("trainer").trainer;
  }

  /** Records a number, a tensor with one element or a metric. It reads nothing back, so it is cheap in a step. */
  log(name: string, value: LoggedValue, options: LogOptions = {}): void {
    check("log", "the name", name, is.text);
    this.#running("log()").logs.log(name, value, options);
  }

  /** Logs each entry of an object, or each metric of a collection. */
  logDict(values: Readonly<Record<string, LoggedValue>> | AnyMetric, options: LogOptions = {}): void {
    const expected = is.that("an object or a collection of metrics", (each) => isPlainObject(each) || isMetric(each));
    check("logDict", "the values", values, expected);
    if (isMetric(values)) this.#running("logDict()").logs.log("", values, options);
    else for (const [name, value] of Object.entries(values)) this.log(name, value, options);
  }

  /** The optimizers, in the order in which `configureOptimizers` returned them. */
  optimizers(): readonly Optimizer[] {
    return this.#optimization("optimizers()").optimizers.all;
  }

  lrSchedulers(): Scheduler[] {
    return this.#optimization("lrSchedulers()").schedulers.map(({ config }) => config.scheduler);
  }

  /** Takes the place of `loss.backward()` in manual optimization, so that hooks run and the loss is scaled. */
  manualBackward(loss: Tensor, options?: BackwardOptions): void {
    if (this.automaticOptimization) throw new Error("manualBackward() needs automaticOptimization = false");
    this.#optimization("manualBackward()").backward(loss, options);
  }

  /** Freezes the parameters that belong only to other optimizers, until `untoggleOptimizer`. */
  toggleOptimizer(optimizer: Optimizer): void {
    this.#optimization("toggleOptimizer()").optimizers.toggle(optimizer);
  }

  untoggleOptimizer(_optimizer?: Optimizer): void {
    this.#optimization("untoggleOptimizer()").optimizers.untoggle();
  }

  /** Clips an optimizer's gradients, after undoing any loss scaling. */
  clipGradients(optimizer: Optimizer, limit: number, algorithm: "norm" | "value" = "norm"): void {
    check("clipGradients", "the limit", limit, is.either(is.nonNegative, is.oneOf(Infinity)));
    check("clipGradients", "the algorithm", algorithm, is.oneOf("norm", "value"));
    this.#optimization("clipGradients()").optimizers.unscale(optimizer);
    (algorithm === "norm" ? clipGradNorm : clipGradValue)(parametersOf(optimizer), limit);
  }

  /** The whole compiled step. `closure` runs `trainingStep` and backward, and must be called. Synchronous. */
  optimizerStep(_epoch: number, _batchIdx: number, optimizer: Optimizer, closure: () => unknown, _idx: number): void {
    optimizer.step(closure);
  }

  /** Synchronous. */
  optimizerZeroGrad(_epoch: number, _batchIdx: number, optimizer: Optimizer, _optimizerIdx: number): void {
    optimizer.zeroGrad();
  }

  /** Synchronous. */
  backward(loss: Tensor, options?: BackwardOptions): void {
    loss.backward(options);
  }

  /** Gets the trainer's `gradientClipVal`, which is 0 for none, and `gradientClipAlgorithm`. Synchronous. */
  configureGradientClipping(optimizer: Optimizer, limit: number, algorithm: "norm" | "value"): void {
    if (limit > 0) this.clipGradients(optimizer, limit, algorithm);
  }

  /** Takes every automatic scheduler step. Only a plateau scheduler has a `metric`. */
  lrSchedulerStep(scheduler: Scheduler, _optimizerIdx: number, metric: number | undefined): unknown {
    return (scheduler as Scheduler & { step(metric?: number): unknown }).step(metric);
  }

  /** Copies the tensors in arrays, plain objects and `Map`s to the module's device. */
  transferBatchToDevice(batch: unknown, device: Device, _dataloaderIdx: number): unknown {
    const away = tensorsIn(batch).filter((tensor) => tensor.device !== device);
    if (away.length === 0) return batch;
    const transferred = this.#link?.runner.transferred;
    return Promise.all(away.map((tensor) => tensor.to(device))).then((copies) => {
      transferred?.push(...copies);
      return mapTensors(batch, (tensor) => copies[away.indexOf(tensor)] ?? tensor);
    });
  }

  /** @internal */
  override [blankCopy](): object {
    return Reflect.construct(TrainingModule, [], this.constructor);
  }

  /** @internal */
  attach(link: TrainerLink): void {
    this.#link = link;
  }

  #running(what: string): TrainerLink {
    if (this.#link) return this.#link;
    throw new Error(`${what} is only there once a Trainer runs this module`);
  }

  #optimization(what: string): Optimization {
    const { optimization } = this.#running(what);
    if (optimization) return optimization;
    throw new Error(`${what} is only there during fit, after configureOptimizers`);
  }
}

export function overrides(module: TrainingModule, hook: keyof TrainingModule): boolean {
  return module[hook] !== TrainingModule.prototype[hook];
}
