import type { AnyMetric } from "@kindling/metrics";
import { synchronize, Tensor } from "@kindling/tensor";
import { show, warn } from "../options/checks.ts";
import type { Run } from "../run.ts";
import { tensorsIn } from "../tensors.ts";
import { isMetric, type LoggedValue, MetricPaths, scalarsOf } from "./metric-values.ts";
import { Readback } from "./readback.ts";
import { type LogOptions, type Loop, type Policy, policyFor } from "./rules.ts";
import { accumulate, combineRanks, emptied, keyOf, namesOf, reducedValue, type Series } from "./series.ts";

/** The newest value under a name. */
export interface Reading {
  readonly value: number;
  /** Grows with every value logged, so that a new one can be told from an old one. */
  readonly stamp: number;
  readonly loop: Loop;
  readonly progBar: boolean;
}

export interface LogbookState {
  readonly series: Series[];
  readonly latest: [string, Reading][];
  readonly stepValues: [string, number][];
  readonly stamp: number;
}

/** Training has diverged. */
export class NonFiniteError extends Error {
  override readonly name = "NonFiniteError";
}

/** Everything that `log` records: step values, an epoch's running sums, and the rows for the loggers. */
export class Logbook {
  readonly readback = new Readback();
  latest = new Map<string, Reading>();
  /** The newest training loss that has reached the host. */
  loss: number | null = null;
  /** Once set, no checkpoint is written. */
  divergence: NonFiniteError | null = null;
  readonly #run: Run;
  readonly #metrics: MetricPaths;
  readonly #stepValues = { train: new Map<string, number>(), eval: new Map<string, number>() };
  readonly #warned = new Set<string>();
  #series = new Map<string, Series>();
  /** With several ranks: this training batch's step values that have yet to be combined, each as a series of one. */
  readonly #unsynced = new Map<string, Series>();
  #stamp = 0;

  constructor(run: Run) {
    this.#run = run;
    this.#metrics = new MetricPaths(run.module);
  }

  log(name: string, value: LoggedValue, options: LogOptions): void {
    const policy = policyFor(name, this.#run.hooks.current, options);
    if (isMetric(value)) this.#logMetric(name, value, policy, options);
    else this.#logScalar(name, value, policy, options);
  }

  #logScalar(name: string, value: Tensor | number, policy: Policy, options: LogOptions): void {
    if (!(typeof value === "number" || (value instanceof Tensor && value.numel() === 1))) {
      const found = value instanceof Tensor ? `a tensor of shape [${value.shape.join(", ")}]` : show(value);
      throw new TypeError(`log("${name}"): expected a number, a tensor with one element or a metric, not ${found}`);
    }
    const series = this.#seriesFor(name, policy, null);
    const weight = policy.onEpoch && policy.reduceFx === "mean" ? (options.batchSize ?? this.#batchSize(name)) : 1;
    this.readback.read(value, (number) => this.#record(series, number, weight));
  }

  /** Ends the run, as soon as its value is back, if this loss is not finite. */
  watchLoss(loss: Tensor): void {
    const { epoch, batch, globalStep } = this.#run.progress;
    this.readback.read(loss.numel() === 1 ? loss : loss.detach().sum(), (value) => {
      this.loss = value;
      if (Number.isFinite(value)) return;
      this.divergence ??= new NonFiniteError(
        `the loss is ${value} at step ${globalStep} (epoch ${epoch}, batch ${batch}). ` +
          "Run with detectAnomaly: true to find the op that causes it, or lower the learning rate.",
      );
      // Several ranks stop together, in `syncStep`.
      if (this.#run.strategy.worldSize === 1) throw this.divergence;
    });
  }

  /** After a training batch on several ranks: combines their step values, and ends the run if any has diverged. */
  async syncStep(): Promise<void> {
    const { strategy } = this.#run;
    await this.flush();
    const own = { divergence: this.divergence?.message, series: [...this.#unsynced.values()] };
    this.#unsynced.clear();
    const ranks = await strategy.gather("the end of a training batch", own);
    const diverged = ranks.findIndex(({ divergence }) => divergence);
    if (diverged >= 0) {
      this.divergence = new NonFiniteError(`on rank ${diverged}, ${ranks[diverged].divergence}`);
      throw this.divergence;
    }
    const parts = ranks.map(({ series }) => series);
    for (const whole of combineRanks(parts, strategy.rank)) this.#recordStep(whole, whole.name, reducedValue(whole));
  }

  /** Called after each batch's step. A GPU may go on with it while the next is recorded, but no further. */
  keepUp(): Promise<void> {
    const { device } = this.#run;
    return this.readback.endBatch(device === "cpu" ? 0 : 1, () => synchronize(device));
  }

  /** Waits for all that has been logged. */
  flush(): Promise<void> {
    return this.readback.flush();
  }

  /** Ends a step, whose values go to the loggers if `write` is set. */
  endStep(loop: Loop, step: number, write: boolean): void {
    const { epoch } = this.#run.progress;
    this.readback.afterwards(async () => {
      const values = [...this.#stepValues[loop]];
      this.#stepValues[loop].clear();
      if (write) await this.#write(values, step, epoch);
    });
  }

  /** Sends values straight to the loggers, in their turn among the rows. */
  writeRow(values: [string, number][]): void {
    const { epoch, globalStep } = this.#run.progress;
    this.readback.afterwards(() => this.#write(values, globalStep, epoch));
  }

  /** Works out the epoch's values so far, and shows them to callbacks. */
  async reduceEpoch(loop: Loop): Promise<void> {
    await this.flush();
    const { strategy } = this.#run;
    const parts = await strategy.gather(
      `the end of ${loop === "eval" ? "evaluation" : "an epoch"}`,
      this.#seriesOf(loop),
    );
    for (const whole of combineRanks(parts, strategy.rank).filter(({ changed }) => changed)) {
      // A rank that had no data has logged nothing.
      const series = this.#series.get(keyOf(whole)) ?? emptied(whole);
      this.#series.set(keyOf(whole), series);
      const { name, metricPath } = series;
      series.reduced =
        metricPath === null
          ? [[name, reducedValue(whole)]]
          : await scalarsOf(name, await strategy.computeMetric(this.#metrics.at(metricPath)));
      series.changed = false;
      for (const [part, value] of series.reduced) this.#publish(series, namesOf(series, part, "epoch"), value);
    }
  }

  /** Writes the epoch's values, resets the metrics that were logged, and returns the values for each loader. */
  async closeEpoch(loop: Loop): Promise<Record<string, number>[]> {
    await this.reduceEpoch(loop);
    const { progress, evalFeeds } = this.#run;
    const all = this.#seriesOf(loop);
    const valuesOf = (some: Series[]): [string, number][] =>
      some.flatMap((series) => series.reduced.map(([name, value]) => [namesOf(series, name, "epoch")[0], value]));
    for (const series of all) {
      if (series.metricPath !== null) this.#metrics.at(series.metricPath).reset();
      this.#series.delete(keyOf(series));
    }
    this.#stepValues.eval.clear();
    const step = Math.max(0, progress.globalStep - (progress.accumulated > 0 ? 0 : 1));
    await this.#write(valuesOf(all.filter(({ policy }) => policy.logger)), step, progress.epoch);
    return evalFeeds.map((_, index) =>
      Object.fromEntries(valuesOf(all.filter(({ dataloaderIdx }) => (dataloaderIdx ?? index) === index))),
    );
  }

  warnOnce(message: string): void {
    if (!this.#warned.has(message) && this.#run.isWriter) warn(message);
    this.#warned.add(message);
  }

  /** Flush first. */
  stateDict(): LogbookState {
    const [series, latest, stepValues] = [this.#seriesOf("train"), [...this.latest], [...this.#stepValues.train]];
    return structuredClone({ series, latest, stepValues, stamp: this.#stamp });
  }

  loadStateDict({ series, latest, stepValues, stamp }: LogbookState): void {
    // A checkpoint may lack `syncDist`.
    const complete = series.map((each) => ({
      ...each,
      policy: { ...each.policy, syncDist: each.policy.syncDist ?? true },
    }));
    this.#series = new Map(complete.map((each) => [keyOf(each), each]));
    this.latest = new Map(latest);
    this.#stepValues.train = new Map(stepValues);
    this.#stamp = stamp;
  }

  /** A step's value is what the metric's `forward` gave. After a plain `update` there is only the epoch's. */
  #logMetric(name: string, metric: AnyMetric, policy: Policy, options: LogOptions): void {
    const { lastValue } = metric;
    if (options.onStep && !lastValue) throw new Error(`log("${name}"): for onStep, call the metric's forward() first`);
    const used = lastValue ? policy : { ...policy, onStep: false, onEpoch: true };
    const series = this.#seriesFor(name, used, this.#metrics.pathOf(name, metric));
    series.changed = used.onEpoch;
    if (!used.onStep) return;
    this.readback.afterwards(async () => {
      for (const [part, value] of scalarsOf(name, await lastValue)) this.#recordStep(series, part, value);
    });
  }

  #seriesOf(loop: Loop): Series[] {
    return [...this.#series.values()].filter(({ policy }) => policy.loop === loop);
  }

  #seriesFor(name: string, policy: Policy, metricPath: string | null): Series {
    const { hooks, batch, evalFeeds } = this.#run;
    const namesLoader = batch && policy.loop === "eval" && policy.addDataloaderIdx && evalFeeds.length > 1;
    const id = { hook: hooks.current ?? "", name, metricPath, dataloaderIdx: namesLoader ? batch.dataloaderIdx : null };
    let series = this.#series.get(keyOf(id));
    if (!series) {
      series = { ...id, policy, total: 0, weight: 0, changed: false, reduced: [] };
      this.#assertMetricIsNotShared(series);
      this.#series.set(keyOf(id), series);
    }
    const known = series.policy;
    if (series.metricPath !== metricPath || Object.entries(policy).some(([k, v]) => known[k as keyof Policy] !== v)) {
      throw new Error(`log("${name}"): ${id.hook} has logged it before with other options, or as another metric`);
    }
    return series;
  }

  /** One metric that several loaders update has one value, which must not appear under the name of each. */
  #assertMetricIsNotShared({ name, metricPath, dataloaderIdx }: Series): void {
    if (metricPath === null || dataloaderIdx === null) return;
    const elsewhere = (other: Series): boolean => (other.dataloaderIdx ?? dataloaderIdx) !== dataloaderIdx;
    if (!this.#seriesOf("eval").some((other) => other.metricPath === metricPath && elsewhere(other))) return;
    throw new Error(
      `log("${name}"): several loaders update the same metric. Keep one metric for each loader, ` +
        "or pass addDataloaderIdx: false for one value over all of them.",
    );
  }

  #record(series: Series, value: number, weight: number): void {
    if (series.policy.onEpoch) {
      accumulate(series, value, weight);
      series.changed = true;
    }
    const { onStep, syncDist, loop } = series.policy;
    if (onStep) this.#recordStep(series, series.name, value);
    if (!(onStep && syncDist && loop === "train" && this.#run.strategy.worldSize > 1)) return;
    const step = { ...emptied(series), reduced: [] };
    accumulate(step, value, weight);
    this.#unsynced.set(keyOf(step), step);
  }

  #recordStep(series: Series, name: string, value: number): void {
    const { logger, loop } = series.policy;
    const names = namesOf(series, name, "step");
    if (logger) this.#stepValues[loop].set(names[0], value);
    if (loop === "train") this.#publish(series, names, value);
  }

  #publish({ policy }: Series, [full, bare]: [string, string], value: number): void {
    const reading = { value, stamp: ++this.#stamp, loop: policy.loop };
    this.latest.set(bare, { ...reading, progBar: false }).set(full, { ...reading, progBar: policy.progBar });
  }

  async #write(values: [string, number][], step: number, epoch: number): Promise<void> {
    if (values.length === 0 || this.#run.sanityChecking) return;
    const { step: ownStep = step, ...row } = Object.fromEntries([["epoch", epoch], ...values]);
    for (const logger of this.#run.loggers) await logger.logMetrics({ ...row }, ownStep);
  }

  #batchSize(name: string): number {
    const { batch } = this.#run;
    if (!batch) return 1;
    const sizes = tensorsIn(batch.value).map(({ shape }) => shape[0] ?? 1);
    if (sizes.length === 0) throw new Error(`log("${name}"): the batch holds no tensor, so pass { batchSize }`);
    if (sizes.some((size) => size !== sizes[0])) {
      this.warnOnce(`log("${name}"): the batch's tensors differ in length, so the first counts. Pass { batchSize }.`);
    }
    return sizes[0];
  }
}
