import type { Communicator } from "@kindling/tensor";
import { checkOptions, is } from "@kindling/tensor/internal";
import type { AnyMetric, ComputeOptions, Metric } from "../core/metric.ts";
import { orNull } from "../core/options.ts";
import type { MetricState } from "../core/state-dict.ts";
import { MetricCollection } from "./collection.ts";
import { type AnyInputs, asMetric, asNumber, Wrapper } from "./wrapper.ts";

export interface TrackerOptions {
  /** Whether the best value is the largest; by default the metric's `higherIsBetter`, or each member's. */
  readonly maximize?: boolean | null;
}

export interface Best {
  readonly value: number;
  /** The first step, from 0, with that value. */
  readonly step: number;
}

const NAME = "MetricTracker";

/** Keeps a copy of a metric or a collection for each step, such as an epoch. `increment` starts a step. */
export class MetricTracker<Inputs extends AnyInputs, Value> extends Wrapper<Inputs, Value> {
  private readonly maximize: boolean | null;

  constructor(metric: Metric<Inputs, Value>, options?: TrackerOptions) {
    super(NAME, [["template", asMetric(NAME, metric).blank()]], metric.higherIsBetter);
    this.maximize = checkOptions([NAME, this], options, { maximize: orNull(is.boolean) }).maximize;
  }

  /** The number of steps that were started. */
  get nSteps(): number {
    return this.parts.size - 1;
  }

  /** Starts a step, which has seen no data. */
  increment(): void {
    const latest = [...this.parts.values()][this.nSteps];
    this.setParts([...this.parts, [String(this.nSteps), latest.blank()]]);
  }

  /** The value of every step. */
  computeAll(options?: ComputeOptions): Promise<Value[]> {
    const settings = { communicator: this.communicator, ...options };
    return Promise.all(this.steps().map((step) => step.compute(settings) as Promise<Value>));
  }

  /** The best value and its step; for a collection, those of each key. NaN is never the best of several. */
  async bestMetric(options?: ComputeOptions): Promise<Value extends number ? Best : Record<string, Best>> {
    const [current] = this.receivers();
    const values = await this.computeAll(options);
    const best = (series: unknown[], key: string, higherIsBetter?: boolean | null): Best => {
      const maximize = this.maximize ?? higherIsBetter;
      if (typeof maximize !== "boolean")
        throw new Error(`${NAME}: it is not known whether a higher ${key} is better. Set maximize.`);
      const candidates = series.map((value, step) => ({ value: asNumber(this, value), step }));
      return candidates.reduce((a, b) =>
        Number.isNaN(a.value) || (maximize ? b.value > a.value : b.value < a.value) ? b : a,
      );
    };
    if (typeof values[0] === "number" || Array.isArray(values[0]))
      return best(values, current.name, current.higherIsBetter) as never;
    const members = new Map<string, AnyMetric>(current instanceof MetricCollection ? current.entries() : []);
    const entries = Object.keys(values[0] as object).map((key) => {
      const series = values.map((value) => (value as Record<string, unknown>)[key]);
      return [key, best(series, key, (members.get(key) ?? current).higherIsBetter)];
    });
    return Object.fromEntries(entries);
  }

  /** Forgets the batches of the current step. */
  override reset(): void {
    this.steps().at(-1)?.reset();
    this.changeState();
    this.lastValue = null;
  }

  /** Forgets every step. */
  resetAll(): void {
    super.reset();
    this.setParts([...this.parts].slice(0, 1));
  }

  override loadStateDict(dict: Readonly<MetricState>): void {
    const [before, dropped] = [this.parts, this.steps()];
    this.recordStep(() => {
      this.setParts([["template", [...before.values()][this.nSteps].blank()]]);
      while (`${this.nSteps}.updateCount` in dict) this.increment();
      try {
        super.loadStateDict(dict);
      } catch (error) {
        // The caller may be inside a larger step, and go on.
        this.parts = before;
        throw error;
      }
      for (const step of dropped) step.dispose();
    });
  }

  /** @internal */
  override receivers(): AnyMetric[] {
    if (this.nSteps === 0) throw new Error(`${NAME}: call increment() first, which starts a step`);
    return this.steps().slice(-1);
  }

  /** @internal */
  override async evaluate(communicator: Communicator | null): Promise<Value> {
    return this.receivers()[0].evaluate(communicator) as Promise<Value>;
  }

  private setParts(parts: [string, AnyMetric][]): void {
    this.changeState();
    this.parts = new Map(parts);
  }

  private steps(): AnyMetric[] {
    return [...this.parts.values()].slice(1);
  }
}
