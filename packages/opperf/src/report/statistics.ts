import type { Timing } from "./report.ts";

/** Interpolates linearly between the two nearest values. */
export function percentile(values: readonly number[], percent: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const position = ((sorted.length - 1) * percent) / 100;
  const below = sorted[Math.floor(position)];
  return below + (sorted[Math.ceil(position)] - below) * (position % 1);
}

export function mean(values: readonly number[]): number {
  return values.reduce((sum, each) => sum + each, 0) / values.length;
}

export function summarize(milliseconds: readonly number[]): Timing {
  const [min, p50, p90, p99] = [0, 50, 90, 99].map((percent) => percentile(milliseconds, percent));
  return { mean: mean(milliseconds), min, p50, p90, p99 };
}
