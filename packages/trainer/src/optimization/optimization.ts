import { type BackwardOptions, synchronize, Tensor } from "@kindling/tensor";
import { isPlainObject, show, strayParameters } from "@kindling/tensor/internal";
import type { Strategy } from "../data-parallel/strategy.ts";
import type { HookRunner } from "../hooks/hook-runner.ts";
import type { TrainingModule } from "../hooks/module.ts";
import type { Logbook } from "../logging/logbook.ts";
import type { LossCheck } from "../logging/loss-check.ts";
import type { Monitor } from "../logging/monitor.ts";
import type { BatchRunner } from "../loops/batch-runner.ts";
import type { TrainerSettings } from "../options.ts";
import type { Progress } from "../support/progress.ts";
import { snapshot } from "../support/tensors.ts";
import { type Configuration, parametersOf } from "./configuration.ts";
import { Optimizers } from "./optimizers.ts";
import { SchedulerDriver } from "./scheduler-driver.ts";

interface Parts {
  readonly module: TrainingModule;
  readonly settings: TrainerSettings;
  readonly strategy: Strategy;
  readonly hooks: HookRunner;
  readonly runner: BatchRunner;
  readonly logs: Pick<Logbook, "warnOnce">;
  readonly lossCheck: LossCheck;
  readonly progress: Readonly<Progress>;
  readonly monitor: Monitor;
  batchesPerStep(epoch: number): number;
}

/** Turns a batch into gradients and steps, with the hooks of the compiled step, and then steps the schedulers. */
export class Optimization {
  readonly optimizers: Optimizers;
  readonly schedulers: readonly SchedulerDriver[];
  readonly #parts: Parts;
  /** Whether `step` was called on any optimizer in this batch. */
  #wasStepped = false;
  #knownParameters: Tensor[] = [];

  constructor({ optimizers, frequencies, schedulers }: Configuration, parts: Parts) {
    this.optimizers = new Optimizers(optimizers, frequencies, parts.settings.precision === "mixed-float16");
    this.schedulers = schedulers.map((config) => new SchedulerDriver(config, parts.hooks, parts.monitor));
    this.#parts = parts;
  }

  get isAutomatic(): boolean {
    return this.#parts.module.automaticOptimization;
  }

  /** Runs `work` with a hook on each optimizer, so that clipping, scaling and counting happen whoever calls `step`. */
  async withStepHooks(work: () => Promise<void>): Promise<void> {
    const handles = this.optimizers.all.map((optimizer, index) =>
      optimizer.registerStepPreHook((_, closure) => () => {
        const result = closure?.();
        this.#beforeUpdate(index);
        return result;
      }),
    );
    try {
      await work();
    } finally {
      this.optimizers.untoggle();
      for (const handle of handles) handle.remove();
    }
  }

  /** Trains on one batch. The output is for `onTrainBatchEnd`. */
  async trainOn(batch: unknown, isLast: boolean): Promise<{ output: unknown; stepped: boolean }> {
    const { batchesPerStep, progress } = this.#parts;
    if (!this.isAutomatic || this.optimizers.all.length === 0) return this.#manualStep(batch);
    const window = batchesPerStep(progress.epoch);
    const stepped = isLast || progress.accumulated + 1 >= window;
    const outputs = await this.#forEachActive((index, isLastActive) => {
      const closure = (): unknown => this.#computeGradients(index, batch, window);
      return stepped ? this.#stepOptimizer(index, isLastActive, closure) : this.#runOnEveryRank(isLastActive, closure);
    });
    return { output: outputs.length === 1 ? outputs[0] : outputs, stepped };
  }

  /** Steps with the gradients of a window that the end of the data has cut short. */
  async stepAccumulated(): Promise<void> {
    await this.#forEachActive((index, isLastActive) => this.#stepOptimizer(index, isLastActive, () => undefined));
  }

  /** Returns the function that puts back the counts, rates and schedulers as they are now. */
  remember(): () => void {
    const steps = [...this.optimizers.steps];
    const groups = this.optimizers.all.flatMap(({ paramGroups }) => paramGroups.map((group) => [group, { ...group }]));
    // Schedulers step after the batch. Only on a GPU may it fail later than that.
    const schedulers = this.#parts.runner.device === "cpu" ? [] : this.schedulers.map((driver) => driver.stateDict());
    return (): void => {
      Object.assign(this.optimizers.steps, steps);
      for (const [index, state] of schedulers.entries()) this.schedulers[index].loadStateDict(state);
      for (const [group, settings] of groups) Object.assign(group, settings);
    };
  }

  backward(loss: Tensor, options?: BackwardOptions): void {
    const { hooks, lossCheck } = this.#parts;
    if (!this.isAutomatic) lossCheck.require(loss);
    this.#assertParametersAreVisible(loss);
    const scaled = this.optimizers.scaler?.scale(loss) ?? loss;
    hooks.allSync("onBeforeBackward", scaled);
    hooks.ofModuleSync("backward", scaled, options);
    hooks.allSync("onAfterBackward");
  }

  /** Steps the schedulers of that interval, except those that follow a monitored value. */
  async stepSchedulers(interval: "step" | "epoch"): Promise<void> {
    for (const driver of this.isAutomatic ? this.schedulers : []) {
      const { config } = driver;
      if (config.interval === interval && !config.reduceOnPlateau)
        await driver.tick(this.optimizers.steps[config.optIdx]);
    }
  }

  /** Offers fresh values to plateau schedulers. Inside an epoch, one that goes by epochs takes only validation's. */
  async stepPlateaus(after: "batch" | "epoch"): Promise<void> {
    const { next, accumulated } = this.#parts.progress;
    for (const driver of this.isAutomatic ? this.schedulers : []) {
      const { interval, reduceOnPlateau, optIdx } = driver.config;
      const isDue = after === "epoch" || (interval === "step" && accumulated === 0);
      if (reduceOnPlateau && (isDue || next === "batches")) await driver.tick(this.optimizers.steps[optIdx], !isDue);
    }
  }

  /** `trainingStep` alone: in manual optimization, or with nothing to optimize. */
  async #manualStep(batch: unknown): Promise<{ output: unknown; stepped: boolean }> {
    const { hooks, lossCheck, progress } = this.#parts;
    this.#wasStepped = this.optimizers.all.length === 0;
    const output = await this.#runOnEveryRank(true, () => {
      const returned = hooks.ofModuleSync("trainingStep", batch, progress.batch, 0);
      // It need not have gone through `manualBackward`.
      const loss = isPlainObject(returned) ? returned.loss : returned;
      if (loss instanceof Tensor) lossCheck.require(loss);
      this.optimizers.updateScale();
      return returned;
    });
    return { output, stepped: this.#wasStepped };
  }

  async #forEachActive(work: (index: number, isLastActive: boolean) => unknown): Promise<unknown[]> {
    const { module, progress } = this.#parts;
    const { all } = this.optimizers;
    const active = this.optimizers.activeAt(progress.epochSteps);
    const outputs: unknown[] = [];
    for (const index of active) {
      if (all.length > 1) module.toggleOptimizer(all[index]);
      outputs.push(await work(index, index === active.at(-1)));
      if (all.length > 1) module.untoggleOptimizer(all[index]);
    }
    return outputs;
  }

  /** On several ranks, none goes on before it knows that the step has succeeded on all. */
  async #runOnEveryRank(isLast: boolean, body: () => unknown): Promise<unknown> {
    const { runner, lossCheck, strategy } = this.#parts;
    if (strategy.worldSize === 1) return runner.runPart("trainingStep", isLast, () => snapshot(body()));
    let [output, failure]: [unknown, { error: unknown } | null] = [undefined, null];
    try {
      output = runner.runPart("trainingStep", false, () => snapshot(body()));
      await synchronize(runner.device);
    } catch (error) {
      failure = { error };
    }
    await lossCheck.agreeOnFailure(failure);
    return output;
  }

  /** One compiled step; or on several ranks, one on either side of the exchange of gradients. */
  async #stepOptimizer(index: number, isLastActive: boolean, closure: () => unknown): Promise<unknown> {
    const { runner, hooks, progress, strategy } = this.#parts;
    const optimizer = this.optimizers.all[index];
    const callHook = (work: () => unknown): unknown => {
      const outputs: unknown[] = [];
      const lossOfClosure = (): Tensor | null => lossIn(outputs[outputs.push(work()) - 1]);
      hooks.ofModuleSync("optimizerStep", progress.epoch, progress.batch, optimizer, lossOfClosure, index);
      if (outputs.length === 0) {
        throw new Error("optimizerStep did not run its closure. Call closure(), or optimizer.step(closure).");
      }
      if (outputs.length > 1 && strategy.exchangeGradients) {
        throw new Error(
          "on several ranks, optimizerStep can run its closure only once: the gradients are exchanged before",
        );
      }
      if (isLastActive) this.optimizers.updateScale();
      return outputs.at(-1);
    };
    if (!strategy.exchangeGradients)
      return runner.runPart("optimizerStep", isLastActive, () => snapshot(callHook(closure)));
    const output = await this.#runOnEveryRank(false, closure);
    await strategy.exchangeGradients(parametersOf(optimizer));
    runner.runPart("optimizerStep", isLastActive, () => void callHook(() => output));
    return output;
  }

  #computeGradients(index: number, batch: unknown, window: number): unknown {
    const { hooks, logs, lossCheck, progress } = this.#parts;
    const optimizer = this.optimizers.all[index];
    const output = hooks.ofModuleSync("trainingStep", batch, progress.batch, index);
    const loss = lossIn(output);
    if (progress.accumulated === 0) {
      hooks.allSync("onBeforeZeroGrad", optimizer);
      hooks.ofModuleSync("optimizerZeroGrad", progress.epoch, progress.batch, optimizer, index);
    }
    if (loss) {
      lossCheck.require(loss);
      this.backward(window === 1 ? loss : loss.div(window));
    } else logs.warnOnce("trainingStep returned no loss, so its batch adds no gradient");
    return output;
  }

  /** Inside `optimizer.step`, between its closure and its update. */
  #beforeUpdate(index: number): void {
    const { hooks, settings } = this.#parts;
    const optimizer = this.optimizers.all[index];
    this.optimizers.unscale(optimizer);
    hooks.allSync("onBeforeOptimizerStep", optimizer, index);
    if (this.isAutomatic) {
      hooks.ofModuleSync(
        "configureGradientClipping",
        optimizer,
        settings.gradientClipVal,
        settings.gradientClipAlgorithm,
      );
    }
    this.optimizers.scaler?.guardStep(optimizer);
    this.optimizers.countStep(index);
    this.#wasStepped = true;
  }

  #assertParametersAreVisible(loss: Tensor): void {
    // The walk is slow next to a small step, so it runs again only when a parameter looks new.
    if (strayParameters(loss, this.#knownParameters).length === 0) return;
    this.#knownParameters = this.#parts.module.parameters();
    const shapes = strayParameters(loss, this.#knownParameters).map((shape) => `[${shape.join(", ")}]`);
    if (shapes.length === 0) return;
    throw new Error(
      `the loss depends on parameters that the module cannot see, of shape ${shapes.join(" and ")}, so they would ` +
        "not be saved or moved. Keep them in ordinary fields, not in #private fields or closures, or freeze them.",
    );
  }
}

function lossIn(output: unknown): Tensor | null {
  if (output === undefined || output === null) return null;
  const loss = isPlainObject(output) ? output.loss : output;
  if (!(loss instanceof Tensor)) {
    throw new TypeError(`trainingStep must return a loss tensor, { loss } or nothing, not ${show(output)}`);
  }
  if (loss.numel() === 1) return loss;
  throw new TypeError(`trainingStep returned a loss of shape [${loss.shape.join(", ")}]. Reduce it, as with mean().`);
}
