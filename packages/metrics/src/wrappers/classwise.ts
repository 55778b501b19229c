import type { Communicator } from "@kindling/tensor";
import { checkOptions, is } from "@kindling/tensor/internal";
import type { Metric } from "../core/metric.ts";
import { orNull, someOf } from "../core/options.ts";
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
    const areLabels = (labels: unknown): boolean =>
      someOf(is.string).accepts(labels) && new Set(labels as string[]).size === (labels as string[]).length;
    this.settings = checkOptions([this.name, this], options, {
      labels: orNull(is.that("a list of distinct strings", areLabels)),
      prefix: orNull(is.string),
      postfix: orNull(is.string),
    });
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
