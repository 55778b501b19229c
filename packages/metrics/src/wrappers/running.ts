import type { Communicator, Tensor } from "@kindling/tensor";
import { checkOptions, fixOptions, is } from "@kindling/tensor/internal";
import type { AnyMetric, Commit, Metric } from "../core/metric.ts";
import { times } from "../core/numbers.ts";
import { type AnyInputs, asMetric, Wrapper } from "./wrapper.ts";

export interface RunningOptions {
  /** How many of the latest batches count; 5 by default. */
  readonly window?: number;
}

/** A metric's value over the latest batches only. It works on copies of the metric, one for each batch. */
export class Running<Inputs extends AnyInputs, Value> extends Wrapper<Inputs, Value> {
  constructor(metric: Metric<Inputs, Value>, options?: RunningOptions) {
    const { window } = checkOptions("Running", options, { window: is.whole(1).default(5) });
    const { higherIsBetter } = asMetric("Running", metric);
    super(
      "Running",
      times(window, (i) => [String(i), metric.blank()]),
      higherIsBetter,
    );
    this.isMergeable = false;
    fixOptions(this, { window });
  }

  /** @internal */
  override receivers(): AnyMetric[] {
    return [];
  }

  /** @internal */
  override route(inputs: Tensor[]): Commit[] {
    const [oldest] = this.oldestFirst();
    return [(): void => oldest.reset(), oldest.prepare(inputs)];
  }

  /** @internal */
  override async evaluate(communicator: Communicator | null): Promise<Value> {
    const batches = this.oldestFirst();
    const merged = batches[0].blank();
    try {
      for (const batch of batches) merged.merge(batch);
      return merged.evaluate(communicator);
    } finally {
      merged.dispose();
    }
  }

  private oldestFirst(): Metric<Inputs, Value>[] {
    const ring = [...this.parts.values()] as Metric<Inputs, Value>[];
    return ring.map((_, i) => ring[(this.updateCount + i) % ring.length]);
  }
}
