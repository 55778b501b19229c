import { show } from "@kindling/tensor/internal";
import type { Input } from "../core/definition.ts";
import { type AnyMetric, Metric } from "../core/metric.ts";

export type AnyInputs = readonly (Input | undefined)[];

/** The value of a metric. */
export type ValueOf<M> = M extends Metric<never, infer Value> ? Value : never;

/** A metric whose value comes from other metrics, to which by default it hands every batch. */
export abstract class Wrapper<Inputs extends AnyInputs, Value> extends Metric<Inputs, Value> {
  constructor(name: string, parts: readonly (readonly [string, AnyMetric])[], higherIsBetter?: boolean | null) {
    super(name, { higherIsBetter, states: {}, measure: () => ({}), finish: () => undefined as Value });
    for (const [key, part] of parts) this.parts.set(key, asMetric(name, part));
  }

  /** @internal */
  override receivers(): AnyMetric[] {
    return [...this.parts.values()];
  }
}

/** Throws, in the name of `owner`, unless it is given a metric. */
export function asMetric<M extends AnyMetric>(owner: string, given: M): M {
  if (given instanceof Metric) return given;
  throw new TypeError(`${owner}: expected a metric, not ${show(given)}`);
}

/** The value of a wrapped metric, which must be one number. */
export function asNumber({ name }: AnyMetric, value: unknown): number {
  if (typeof value === "number") return value;
  throw new TypeError(`${name}: it needs a metric whose value is one number`);
}
