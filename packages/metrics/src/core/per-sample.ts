import type { Tensor } from "@kindling/tensor";
import type { Measured, MetricDefinition, Totals } from "./definition.ts";

/** How the values of the samples are combined. `"none"` keeps them all. */
export type SampleReduction = "mean" | "elementwise_mean" | "sum" | "none";

/** One number, or with `"none"` one for each sample. */
export type Reduced<R> = R extends "none" ? number[] : number;

/** A metric that gives each sample a value of its own. */
export function perSample<Value>(
  reduction: SampleReduction,
  valuesOf: (preds: Tensor, target: Tensor) => Tensor,
): MetricDefinition<Value> {
  const keepsAll = reduction === "none";
  return {
    states: keepsAll ? { values: "cat" } : { sum: "sum", count: "count" },
    maxInputs: 2,
    measure(preds: Tensor, target: Tensor): Measured {
      const values = valuesOf(preds.to("float32"), target.to("float32"));
      return keepsAll ? { values } : { sum: values.sum(), count: values.numel() };
    },
    finish: ({ values, sum, count }: Totals): Value =>
      (keepsAll ? Array.from(values) : sum[0] / (reduction === "sum" ? 1 : count[0])) as Value,
  };
}
