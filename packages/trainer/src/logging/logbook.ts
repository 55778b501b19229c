import type { AnyMetric } from "@kindling/metrics";
import type { Module } from "@kindling/nn";
import { Tensor } from "@kindling/tensor";
import { show } from "@kindling/tensor/internal";
import type { Strategy } from "../data-parallel/strategy.ts";
import type { Logger } from "../loggers/logger.ts";
import { isMetric, type LoggedValue, MetricPaths, scalarsOf } from "../support/metrics.ts";
import type { Progress } from "../support/progress.ts";
import { tensorsIn } from "../support/tensors.ts";
import { warn } from "../support/warn.ts";
import { Readback } from "./readback.ts";
import { isSamePolicy, type LogOptions, type Loop, type Policy, policyFor } from "./rules.ts";
import { accumulate, combineRanks, emptied, keyOf, namesOf, reducedValue, type Series } from "./series.ts";

/** The newest value under a name. */
export interface LoggedReading {
  readonly value: number;
  /** Grows with every value logged, so that a new one can be told from an old one. */
  readonly stamp: number;
  readonly loop: Loop;
  readonly progBar: boolean;
}

export interface LogbookState {
  readonly series: Series[];
  readonly latest: [string, LoggedReading][];
  readonly stepValues: [string, number][];
  readonly stamp: number;
}

interface Parts {
  readonly module: Module;
  readonly strategy: Strategy;
  readonly progress: Readonly<Progress>;
  readonly hooks: { readonly current: string | null };
}

/** The batch under way, with the position of its loader if there are several. */
interface CurrentBatch {
  readonly value: unknown;
  readonly dataloaderIdx: number | null;
}

/** Everything that `log` records: step values, an epoch's running sums, and the rows for the loggers. */
export class Logbook {
  readonly readback = new Readback();
  latest = new Map<string, LoggedReading>();
  readonly loggers: readonly Logger[];
  readonly #parts: Parts;
  readonly #metrics: MetricPaths;
  readonly #stepValues = { train: new Map<string, number>(), eval: new Map<string, number>() };
  readonly #warned = new Set<string>();
  #series = new Map<string, Series>();
  /** With several ranks: this training batch's step values that have yet to be combined, each as a series of one. */
  readonly #unsynced = new Map<string, Series>();
  #stamp = 0;
  #batch: CurrentBatch | null = null;
  #isDiscarding = false;

  constructor(parts: Parts, loggers: readonly Logger[]) {
    this.loggers = loggers;
    this.#parts = parts;
    this.#metrics = new MetricPaths(parts.module);
  }

  setBatch(batch: CurrentBatch | null): void {
    this.#batch = batch;
  }

  log(name: string, value: LoggedValue, options: LogOptions): void {
    const policy = policyFor(name, this.#parts.hooks.current, options);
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

  /** After a training batch on several ranks: combines their step values. */
  async syncStep(): Promise<void> {
    const { strategy } = this.#parts;
    await this.flush();
    const parts = await strategy.gather("the end of a training batch", [...this.#unsynced.values()]);
    this.#unsynced.clear();
    for (const whole of combineRanks(parts, strategy.rank)) this.#recordStep(whole, whole.name, reducedValue(whole));
  }

  /** Nothing that `work` logs reaches the loggers, or outlasts it. */
  async discarding(work: () => Promise<void>): Promise<void> {
    this.#isDiscarding = true;
    await work();
    this.#isDiscarding = false;
    this.latest.clear();
  }

  async closeLoggers(status: "success" | "failed" | "interrupted"): Promise<void> {
    for (const logger of this.loggers) {
      await logger.save?.();
      await logger.finalize?.(status);
    }
  }

  /** Waits for all that has been logged. */
  flush(): Promise<void> {
    return this.readback.flush();
  }

  /** Ends a step, whose values go to the loggers if `write` is set. */
  endStep(loop: Loop, step: number, write: boolean): void {
    const { epoch } = this.#parts.progress;
    this.readback.afterwards(async () => {
      const values = [...this.#stepValues[loop]];
      this.#stepValues[loop].clear();
      if (write) await this.#write(values, step, epoch);
    });
  }

  /** Sends values straight to the loggers, in their turn among the rows. */
  writeRow(values: [string, number][]): void {
    const { epoch, globalStep } = this.#parts.progress;
    this.readback.afterwards(() => this.#write(values, globalStep, epoch));
  }

  /** Works out the epoch's values so far, and shows them to callbacks. */
  async reduceEpoch(loop: Loop): Promise<void> {
    await this.flush();
    const { strategy } = this.#parts;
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
  async closeEpoch(loop: Loop, loaders = 0): Promise<Record<string, number>[]> {
    await this.reduceEpoch(loop);
    const { progress } = this.#parts;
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
    return Array.from({ length: loaders }, (_, index) =>
      Object.fromEntries(valuesOf(all.filter(({ dataloaderIdx }) => (dataloaderIdx ?? index) === index))),
    );
  }

  warnOnce(message: string): void {
    if (!this.#warned.has(message) && this.#parts.strategy.rank === 0) warn(message);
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
    const dataloaderIdx =
      policy.loop === "eval" && policy.addDataloaderIdx ? (this.#batch?.dataloaderIdx ?? null) : null;
    const id = { hook: this.#parts.hooks.current ?? "", name, metricPath, dataloaderIdx };
    let series = this.#series.get(keyOf(id));
    if (!series) {
      series = { ...id, policy, total: 0, weight: 0, changed: false, reduced: [] };
      this.#assertMetricIsNotShared(series);
      this.#series.set(keyOf(id), series);
    }
    if (series.metricPath !== metricPath || !isSamePolicy(policy, series.policy)) {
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
    if (!(onStep && syncDist && loop === "train" && this.#parts.strategy.worldSize > 1)) return;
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

  #publish({ policy: { loop, progBar } }: Series, [full, bare]: [string, string], value: number): void {
    const stamp = ++this.#stamp;
    this.latest.set(bare, { value, stamp, loop, progBar: false }).set(full, { value, stamp, loop, progBar });
  }

  async #write(values: [string, number][], step: number, epoch: number): Promise<void> {
    if (values.length === 0 || this.#isDiscarding) return;
    const { step: ownStep = step, ...row } = Object.fromEntries([["epoch", epoch], ...values]);
    for (const logger of this.loggers) await logger.logMetrics({ ...row }, ownStep);
  }

  #batchSize(name: string): number {
    const batch = this.#batch;
    if (!batch) return 1;
    const sizes = tensorsIn(batch.value).map(({ shape }) => shape[0] ?? 1);
    if (sizes.length === 0) throw new Error(`log("${name}"): the batch holds no tensor, so pass { batchSize }`);
    if (sizes.some((size) => size !== sizes[0])) {
      this.warnOnce(`log("${name}"): the batch's tensors differ in length, so the first counts. Pass { batchSize }.`);
    }
    return sizes[0];
  }
}
