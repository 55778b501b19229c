import { onesLike, type Tensor, t, where } from "@kindling/tensor";
import { is } from "@kindling/tensor/internal";
import type { Input, Measured, MetricDefinition, StateDeclaration, Totals } from "./core/definition.ts";
import { Metric } from "./core/metric.ts";
import { settingsOf } from "./core/options.ts";
import { once } from "./core/stateless.ts";

const STRATEGIES = ["warn", "ignore", "error", "disable"] as const;

export interface AggregationOptions {
  /**
   * What becomes of NaN: `"warn"` (the default) and `"ignore"` drop it, `"error"` makes `compute` throw, `"disable"`
   * lets it through, and a number replaces it.
   */
  readonly nanStrategy?: (typeof STRATEGIES)[number] | number;
}

interface Aggregate<Value> {
  readonly states: Record<string, StateDeclaration>;
  /** Stands in for a value that is dropped. */
  readonly neutral: number;
  measure(values: Tensor, weights: Tensor): Measured;
  finish(totals: Totals, dropsNan: boolean): Value;
}

function aggregation<Value>(kind: string, options: unknown, aggregate: Aggregate<Value>): MetricDefinition<Value> {
  const strategy = is.either(is.oneOf(...STRATEGIES), t.number).default("warn");
  const { nanStrategy } = settingsOf(options, { nanStrategy: strategy });
  const dropsNan = nanStrategy === "warn" || nanStrategy === "ignore";
  return {
    key: `${kind} ${nanStrategy}`,
    states: { ...aggregate.states, nans: "count" },
    maxInputs: kind === "mean" ? 2 : 1,
    measure(input: Tensor, ...[weight]: Tensor[]): Measured {
      if (input.numel() === 0) return {};
      let values = input.to("float32");
      let weights = kind === "mean" && weight ? weight.to("float32").expand(values.shape) : onesLike(values);
      const isNan = values.isnan().logicalOr(weights.isnan());
      if (dropsNan) [values, weights] = [where(isNan, aggregate.neutral, values), where(isNan, 0, weights)];
      if (typeof nanStrategy === "number") {
        [values, weights] = [where(isNan, nanStrategy, values), where(weights.isnan(), 1, weights)];
      }
      return { ...aggregate.measure(values, weights), nans: isNan.sum() };
    },
    finish(totals: Totals): Value {
      const [nans] = totals.nans;
      if (nans > 0 && nanStrategy === "error") throw new RangeError(`${nans} of the values were NaN`);
      if (nans > 0 && nanStrategy === "warn") {
        console.warn(`kindling: a ${kind} left out ${nans} NaN values. Set nanStrategy to choose what happens.`);
      }
      return aggregate.finish(totals, dropsNan);
    },
  };
}

function single(reduction: "sum" | "min" | "max", neutral: number, options: unknown): MetricDefinition<number> {
  return aggregation(reduction, options, {
    states: { value: reduction },
    neutral,
    measure: (values) => ({ value: values[reduction === "sum" ? reduction : (`a${reduction}` as const)]() }),
    finish: ({ value: [value] }) => value,
  });
}

/** The mean of values, each with an optional weight that broadcasts to them. NaN without data. */
export class MeanMetric extends Metric<[value: Input, weight?: Input]> {
  constructor(options?: AggregationOptions) {
    super("MeanMetric", () =>
      aggregation("mean", options, {
        states: { value: "sum", weight: "sum" },
        neutral: 0,
        measure: (values, weights) => ({ value: values.mul(weights).sum(), weight: weights.sum() }),
        finish: ({ value: [value], weight: [weight] }) => value / weight,
      }),
    );
  }
}

/** The sum of values. */
export class SumMetric extends Metric<[value: Input]> {
  constructor(options?: AggregationOptions) {
    super("SumMetric", () => single("sum", 0, options));
  }
}

/** The smallest value. Infinity without data. */
export class MinMetric extends Metric<[value: Input]> {
  constructor(options?: AggregationOptions) {
    super("MinMetric", () => single("min", Infinity, options));
  }
}

/** The largest value. -Infinity without data. */
export class MaxMetric extends Metric<[value: Input]> {
  constructor(options?: AggregationOptions) {
    super("MaxMetric", () => single("max", -Infinity, options));
  }
}

/** All values, in one flat list. */
export class CatMetric extends Metric<[value: Input], number[]> {
  constructor(options?: AggregationOptions) {
    super("CatMetric", () =>
      aggregation("list", options, {
        states: { values: "cat" },
        neutral: NaN,
        measure: (values) => ({ values }),
        finish: ({ values }, dropsNan) => Array.from(values).filter((value) => !(dropsNan && Number.isNaN(value))),
      }),
    );
  }
}

/** {@link MeanMetric} of one batch. */
export async function meanMetric(value: Input, options?: AggregationOptions & { weight?: Input }): Promise<number> {
  const { weight, ...others } = options ?? {};
  return once(new MeanMetric(others), value, weight);
}

/** {@link SumMetric} of one batch. */
export async function sumMetric(value: Input, options?: AggregationOptions): Promise<number> {
  return once(new SumMetric(options), value);
}

/** {@link MinMetric} of one batch. */
export async function minMetric(value: Input, options?: AggregationOptions): Promise<number> {
  return once(new MinMetric(options), value);
}

/** {@link MaxMetric} of one batch. */
export async function maxMetric(value: Input, options?: AggregationOptions): Promise<number> {
  return once(new MaxMetric(options), value);
}

/** {@link CatMetric} of one batch. */
export async function catMetric(value: Input, options?: AggregationOptions): Promise<number[]> {
  return once(new CatMetric(options), value);
}
