import type { Policy } from "./rules.ts";

/** What one hook has logged under one name in this epoch. It is plain data, and goes into checkpoints as it is. */
export interface Series {
  readonly hook: string;
  readonly name: string;
  /** The loader that its name mentions, if any. */
  readonly dataloaderIdx: number | null;
  readonly policy: Policy;
  /** For a metric, its path in the module. */
  readonly metricPath: string | null;
  total: number;
  weight: number;
  /** Whether it has been logged since `reduced` was worked out. */
  changed: boolean;
  /** The epoch's values by name. A metric may give several. */
  reduced: [name: string, value: number][];
}

export function accumulate(series: Series, value: number, batchSize: number): void {
  const { reduceFx } = series.policy;
  if (reduceFx === "mean") series.total += value * batchSize;
  else if (reduceFx === "sum") series.total += value;
  else series.total = series.weight === 0 ? value : Math[reduceFx](series.total, value);
  series.weight += batchSize;
}

export function emptied(series: Series): Series {
  return { ...series, total: 0, weight: 0 };
}

/** The series as `rank` sees them: those that are synced summed up over all ranks, and its own others. */
export function combineRanks(byRank: readonly (readonly Series[])[], rank: number): Series[] {
  const combined = new Map<string, Series>();
  for (const [index, all] of byRank.entries()) {
    for (const part of all.filter(
      ({ policy, metricPath }) => policy.syncDist || metricPath !== null || index === rank,
    )) {
      const whole = combined.get(keyOf(part)) ?? emptied(part);
      combined.set(keyOf(part), whole);
      whole.changed ||= part.changed;
      if (part.weight === 0) continue;
      const { reduceFx } = whole.policy;
      if (reduceFx === "mean" || reduceFx === "sum") whole.total += part.total;
      else whole.total = whole.weight === 0 ? part.total : Math[reduceFx](whole.total, part.total);
      whole.weight += part.weight;
    }
  }
  return [...combined.values()];
}

export function reducedValue({ policy, total, weight }: Series): number {
  return policy.reduceFx === "mean" ? total / weight : total;
}

/** The name that loggers see, and the bare one, which callbacks see too. */
export function namesOf({ policy, dataloaderIdx }: Series, name: string, on: "step" | "epoch"): [string, string] {
  const loader = dataloaderIdx === null ? "" : `/dataloader_idx_${dataloaderIdx}`;
  return [policy.onStep && policy.onEpoch ? `${name}_${on}${loader}` : name + loader, name + loader];
}

/** A collection is logged without a name, so its path stands in. */
export function keyOf(series: Pick<Series, "hook" | "name" | "dataloaderIdx" | "metricPath">): string {
  return `${series.hook} ${series.dataloaderIdx} ${series.name || `.${series.metricPath}`}`;
}
