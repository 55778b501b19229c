import type { Input, Pair } from "./definition.ts";
import type { Metric } from "./metric.ts";

/** The value of `metric`, which is new, for one batch. */
export async function once<Inputs extends (Input | undefined)[], Value>(
  metric: Metric<Inputs, Value>,
  ...inputs: Inputs
): Promise<Value> {
  try {
    metric.update(...inputs);
    return metric.compute();
  } finally {
    metric.dispose();
  }
}

/** The function that gives a metric's value for one batch: `(preds, target, options)`. */
export function stateless<Options extends unknown[], Value>(
  type: new (...options: Options) => Metric<Pair, Value>,
): (preds: Input, target: Input, ...options: Options) => Promise<Value> {
  return async (preds: Input, target: Input, ...options: Options): Promise<Value> =>
    once(new type(...options), preds, target);
}
