import { type Communicator, scope, type Tensor, tensor } from "@kindling/tensor";
import type { Input } from "../core/definition.ts";
import { type AnyMetric, Metric } from "../core/metric.ts";
import { rowsOf, total } from "../core/numbers.ts";
import { type AnyInputs, asNumber, Wrapper } from "./wrapper.ts";

/** A metric's present value, and the extremes of those computed so far. */
export interface MinMax {
  readonly raw: number;
  readonly min: number;
  readonly max: number;
}

/** Keeps doubles on the device, each as three float32 that add up to it, so that they move and are saved as states. */
function history(): Metric<[Input], number[]> {
  return new Metric("History", {
    states: { values: ["cat", 3] },
    measure: (values: Tensor) => ({ values }),
    finish: ({ values }) => rowsOf(values, 3).map(total),
  });
}

function inThreeFloats(value: number): number[] {
  const high = Math.fround(value);
  const rest = Number.isFinite(high) ? value - high : 0;
  return [high, Math.fround(rest), rest - Math.fround(rest)];
}

/** A metric's value, with the smallest and the largest that `compute` has given since the last `reset`. */
export class MinMaxMetric<Inputs extends AnyInputs> extends Wrapper<Inputs, MinMax> {
  constructor(metric: Metric<Inputs>) {
    const parts: Record<string, AnyMetric> = { metric, history: history() };
    super("MinMaxMetric", Object.entries(parts), metric?.higherIsBetter);
  }

  /** @internal */
  override receivers(): AnyMetric[] {
    return super.receivers().slice(0, 1);
  }

  /** @internal */
  override async evaluate(communicator: Communicator | null): Promise<MinMax> {
    const [metric, records] = [...this.parts.values()] as [AnyMetric, Metric<[Input], number[]>];
    const count = this.updateCount;
    const [value, seen] = await Promise.all([
      metric.evaluate(communicator),
      records.updateCount > 0 ? records.evaluate(null) : [],
    ]);
    const raw = asNumber(this, value);
    const extremes = Number.isNaN(raw) ? seen : [...seen, raw];
    const isRecord = seen.every((other) => raw < other) || seen.every((other) => raw > other);
    const wasReset = this.updateCount < count;
    if (isRecord && !Number.isNaN(raw) && !wasReset) {
      scope(() => records.update(tensor(inThreeFloats(raw), { device: this.device })));
    }
    return { raw, min: Math.min(...extremes), max: Math.max(...extremes) };
  }
}
