import { type AnyMetric, Metric } from "@kindling/metrics";
import { Tensor } from "@kindling/tensor";
import { isPlainObject, show, walkState } from "@kindling/tensor/internal";

export type LoggedValue = number | Tensor | AnyMetric;

export function isMetric(value: unknown): value is AnyMetric {
  return value instanceof Metric;
}

/** The metrics in a module by their paths, without those inside other metrics. */
export function metricsIn(module: object): Map<string, AnyMetric> {
  const entries = walkState(module).filter(({ value, owner }) => isMetric(value) && !isMetric(owner));
  return new Map(entries.map(({ path, value }) => [path, value as AnyMetric]));
}

/** A metric's value as named numbers. The parts of an object go under `name/`, or stand alone if `name` is empty. */
export function scalarsOf(name: string, value: unknown): [string, number][] {
  if (typeof value === "number" && name) return [[name, value]];
  if (isPlainObject(value))
    return Object.entries(value).flatMap(([key, v]) => scalarsOf(name ? `${name}/${key}` : key, v));
  throw new TypeError(
    name
      ? `log("${name}"): the metric gives ${show(value)}, not a number. Call compute() on it in an epoch's end hook.`
      : `logDict: expected a collection of metrics, but this one gives ${show(value)}. Use log(name, metric).`,
  );
}

/** Logged metrics are remembered by path, which still means something in another process. */
export class MetricPaths {
  readonly #module: object;
  #paths = new Map<unknown, string>();

  constructor(module: object) {
    this.#module = module;
  }

  pathOf(name: string, metric: AnyMetric): string {
    if (!this.#paths.has(metric)) {
      const entries = walkState(this.#module).filter(({ value }) => !(value instanceof Tensor));
      this.#paths = new Map(entries.map(({ path, value }) => [value, path]));
    }
    const path = this.#paths.get(metric);
    if (path !== undefined) return path;
    throw new Error(`log("${name}"): keep the metric in a field of the module, so that it is moved and saved with it`);
  }

  at(path: string): AnyMetric {
    const found = walkState(this.#module).find((entry) => entry.path === path)?.value;
    if (isMetric(found)) return found;
    throw new Error(`the metric "${path}" was logged, but the module no longer has it`);
  }
}
