import type { Communicator } from "@kindling/tensor";
import type { Metric } from "../core/metric.ts";
import { listOf, named, resolve, rule, text } from "../core/options.ts";
import type { AffixOptions } from "./collection.ts";
import { type AnyInputs, Wrapper } from "./wrapper.ts";

export interface ClasswiseOptions extends AffixOptions {
  /** The name of each class; by default its index. */
  readonly labels?: readonly string[];
}

/** Gives each class of a metric with `average: "none"` a key of its own, such as `multiclassrecall_cat`. */
export class ClasswiseWrapper<Inputs extends AnyInputs> extends Wrapper<Inputs, Record<string, number>> {
  private readonly settings: { labels: readonly string[] | null; prefix: string | null; postfix: string | null };

  constructor(metric: Metric<Inputs, number[]>, options?: ClasswiseOptions) {
    super("ClasswiseWrapper", [["metric", metric]], metric?.higherIsBetter);
    const areLabels = (labels: readonly string[]): boolean =>
      listOf((label) => typeof label === "string")(labels) && new Set(labels).size === labels.length;
    const rules = {
      labels: rule("a list of distinct strings", areLabels, null),
      prefix: text(null),
      postfix: text(null),
    };
    this.settings = named(this.name, () => resolve(options, rules));
  }

  /** @internal */
  override async evaluate(communicator: Communicator | null): Promise<Record<string, number>> {
    const [metric] = this.receivers();
    const { labels, prefix, postfix } = this.settings;
    const values = await metric.evaluate(communicator);
    if (!Array.isArray(values))
      throw new TypeError(`${this.name}: it needs a value for each class. Use average: "none".`);
    if (labels && labels.length !== values.length) {
      throw new RangeError(`${this.name}: there are ${labels.length} labels for ${values.length} classes`);
    }
    const start = prefix ?? (postfix === null ? `${metric.name.toLowerCase()}_` : "");
    return Object.fromEntries(values.map((value, i) => [`${start}${labels?.[i] ?? i}${postfix ?? ""}`, value]));
  }
}
