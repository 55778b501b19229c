import { setTimeout as sleep } from "node:timers/promises";
import { byCase, type Change, type Comparison, compareReports } from "../report/compare.ts";
import { type CaseResult, PHASES, type Report } from "../report/report.ts";
import { counted, showNumber } from "../report/wording.ts";

/** Before each new measurement, so that whatever else kept the machine busy may have ended. */
const PAUSES_MS = [100, 500, 1500];

/**
 * Compares with a baseline, measuring the ops that look slower again. All runs of a case follow each other, so one
 * burst of other work can slow them all; a real regression is there every time.
 */
export async function compareAndConfirm(
  baseline: Report,
  report: Report,
  threshold: number | undefined,
  measureAgain: (ops: string[]) => Promise<Report>,
): Promise<Comparison> {
  const best = byCase(report.results);
  let comparison = compareReports(baseline, report, { threshold });
  for (const pause of PAUSES_MS) {
    if (comparison.regressions.length === 0) break;
    await sleep(pause);
    const { results } = await measureAgain([...new Set(comparison.regressions.map(({ op }) => op))]);
    for (const [key, result] of byCase(results)) best.set(key, faster(best.get(key) ?? result, result));
    comparison = compareReports(baseline, { ...report, results: [...best.values()] }, { threshold });
  }
  return comparison;
}

function faster(first: CaseResult, second: CaseResult): CaseResult {
  const improved = PHASES.filter((phase) => (second[phase]?.min ?? Infinity) < (first[phase]?.min ?? 0));
  return { ...first, ...Object.fromEntries(improved.map((phase) => [phase, second[phase]])) };
}

export function describeComparison({ compared, drift, regressions, improvements, warnings }: Comparison): string[] {
  const line = (label: string, { op, inputs, phase, before, after }: Change): string =>
    `${label}: ${op}(${inputs}) ${phase}, from ${showNumber(before)} to ${showNumber(after)} ms`;
  const changes = `${counted(regressions.length, "regression")}, ${counted(improvements.length, "improvement")}`;
  const allowance = drift >= 1.005 ? `, allowing for a machine ${drift.toFixed(2)} times as slow` : "";
  return [
    ...improvements.map((change) => line("faster", change)),
    ...regressions.map((change) => line("regression", change)),
    ...warnings.map((warning) => `warning: ${warning}`),
    `${counted(compared, "case")} compared with the baseline: ${changes}${allowance}`,
  ];
}
