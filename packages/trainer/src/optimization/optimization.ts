import { GradScaler, type Optimizer } from "@kindling/optim";
import type { BackwardOptions, Tensor } from "@kindling/tensor";
import { strayParameters } from "@kindling/tensor/internal";
import type { Run } from "../run.ts";
import { type Configuration, parametersOf } from "./configuration.ts";
import { Schedule } from "./schedule.ts";

/** The optimizers, schedulers and loss scale of a run, and what happens around their steps. */
export class Optimization {
  readonly optimizers: readonly Optimizer[];
  readonly schedules: readonly Schedule[];
  readonly scaler: GradScaler | null;
  /** For each optimizer, how many times it has stepped with a gradient. */
  steps: number[];
  /** Whether `step` was called on any optimizer in this batch. */
  wasStepped = false;
  readonly #run: Run;
  readonly #frequencies: readonly number[];
  readonly #unscaled = new Set<Optimizer>();
  #toggledOff: Tensor[] = [];
  #parameters: Tensor[] = [];

  constructor(run: Run, { optimizers, frequencies, schedulers }: Configuration) {
    this.#run = run;
    this.optimizers = optimizers;
    this.#frequencies = frequencies;
    this.schedules = run.settings.isTrial ? [] : schedulers.map((config) => new Schedule(config));
    this.scaler = run.settings.precision === "mixed-float16" ? new GradScaler() : null;
    this.steps = optimizers.map(() => 0);
  }

  /** The positions of the optimizers whose turn it is. */
  active(): number[] {
    const frequencies = this.#frequencies;
    if (frequencies.length === 0) return this.optimizers.map((_, index) => index);
    let place = this.#run.progress.epochSteps % frequencies.reduce((sum, frequency) => sum + frequency);
    let index = 0;
    while (place >= frequencies[index]) place -= frequencies[index++];
    return [index];
  }

  /** Runs `work` with hooks on each optimizer, so that clipping, scaling and counting happen whoever calls `step`. */
  async intercepting(work: () => Promise<void>): Promise<void> {
    const handles = this.optimizers.map((optimizer, index) =>
      optimizer.registerStepPreHook((_, closure) => () => this.#step(index, closure)),
    );
    try {
      await work();
    } finally {
      this.untoggle();
      for (const handle of handles) handle.remove();
    }
  }

  backward(loss: Tensor, options?: BackwardOptions): void {
    const { hooks, logs, module } = this.#run;
    if (!module.automaticOptimization) logs.watchLoss(loss);
    this.#assertParametersAreVisible(loss);
    const scaled = this.scaler?.scale(loss) ?? loss;
    hooks.allSync("onBeforeBackward", scaled);
    hooks.ofModuleSync("backward", scaled, options);
    hooks.allSync("onAfterBackward");
  }

  unscale(optimizer: Optimizer): void {
    if (!this.scaler || this.#unscaled.has(optimizer)) return;
    this.scaler.unscale(optimizer);
    this.#unscaled.add(optimizer);
  }

  /** Waits for the end of the batch, as gradients that other optimizers have yet to use carry the old scale. */
  updateScale(): void {
    if (this.#unscaled.size > 0) this.scaler?.update();
    this.#unscaled.clear();
  }

  toggle(optimizer: Optimizer): void {
    this.untoggle();
    const own = new Set(parametersOf(optimizer));
    this.#toggledOff = this.optimizers.flatMap(parametersOf).filter((each) => each.requiresGrad && !own.has(each));
    for (const parameter of this.#toggledOff) parameter.requiresGrad = false;
  }

  untoggle(): void {
    for (const parameter of this.#toggledOff.splice(0)) parameter.requiresGrad = true;
  }

  /** Steps the schedulers of that interval, except those that follow a monitored value. */
  async stepSchedulers(interval: "step" | "epoch"): Promise<void> {
    for (const schedule of this.#automaticSchedules()) {
      const { config } = schedule;
      if (config.interval !== interval || config.reduceOnPlateau) continue;
      await schedule.tick(this.#run, this.steps[config.optIdx]);
    }
  }

  /** Offers fresh values to plateau schedulers. Inside an epoch, one that goes by epochs takes only validation's. */
  async stepPlateaus(after: "batch" | "epoch"): Promise<void> {
    const { next, accumulated } = this.#run.progress;
    for (const schedule of this.#automaticSchedules()) {
      const { interval, reduceOnPlateau, optIdx } = schedule.config;
      if (!reduceOnPlateau) continue;
      if (after === "epoch" || (interval === "step" && accumulated === 0)) {
        await schedule.tick(this.#run, this.steps[optIdx]);
      } else if (next === "batches") await schedule.tick(this.#run, this.steps[optIdx], "validation");
    }
  }

  #automaticSchedules(): readonly Schedule[] {
    return this.#run.module.automaticOptimization ? this.schedules : [];
  }

  #step(index: number, closure?: () => unknown): unknown {
    const { hooks, module, settings } = this.#run;
    const optimizer = this.optimizers[index];
    const result = closure?.();
    this.unscale(optimizer);
    hooks.allSync("onBeforeOptimizerStep", optimizer, index);
    if (module.automaticOptimization) {
      const { gradientClipVal, gradientClipAlgorithm } = settings;
      hooks.ofModuleSync("configureGradientClipping", optimizer, gradientClipVal, gradientClipAlgorithm);
    }
    this.scaler?.guardStep(optimizer);
    if (optimizer.paramGroups.some(({ params }) => params.some(({ grad }) => grad !== null))) this.steps[index]++;
    this.wasStepped = true;
    return result;
  }

  #assertParametersAreVisible(loss: Tensor): void {
    // The walk is slow next to a small step, so it runs again only when a parameter looks new.
    if (strayParameters(loss, this.#parameters).length === 0) return;
    this.#parameters = this.#run.module.parameters();
    const shapes = strayParameters(loss, this.#parameters).map((shape) => `[${shape.join(", ")}]`);
    if (shapes.length === 0) return;
    throw new Error(
      `the loss depends on parameters that the module cannot see, of shape ${shapes.join(" and ")}, so they would ` +
        "not be saved or moved. Keep them in ordinary fields, not in #private fields or closures, or freeze them.",
    );
  }
}
