import { checkOptions, is } from "@kindling/tensor/internal";
import { type CaseResult, PHASES, type Phase, type Report, type Timing } from "./report.ts";
import { percentile } from "./statistics.ts";
import { counted } from "./wording.ts";

export interface CompareOptions {
  /** By how many percent, beyond the noise, a time may grow. By default 25. */
  readonly threshold?: number;
}

/** A pass whose time has changed. */
export interface Change {
  readonly op: string;
  readonly inputs: string;
  readonly phase: Phase;
  /** Median milliseconds. */
  readonly before: number;
  readonly after: number;
}

export interface Comparison {
  /** How many cases were timed the same way in both reports. */
  readonly compared: number;
  /** The factor, at least 1, that was put down to the whole machine being slower. */
  readonly drift: number;
  readonly regressions: readonly Change[];
  readonly improvements: readonly Change[];
  /** How the environments, the methods and the sets of cases differ. */
  readonly warnings: readonly string[];
}

interface Pair extends Omit<Change, "before" | "after"> {
  readonly before: Timing;
  readonly after: Timing;
}

/** Differences below this come from clocks, caches and the state of the JavaScript engine. */
const NOISE_FLOOR_MS = 0.05;
/** With fewer ops, a slower machine cannot be told from slower ops. */
const OPS_FOR_DRIFT = 10;
/** Beyond this, a slowdown of everything is reported, as it may as well come from the code. */
const MOST_DRIFT = 1.5;

/**
 * Finds the passes that became slower or faster. Noise only ever adds time, so a pass has regressed when even its
 * fastest run is slower than the baseline's median by more than the threshold and the machine's drift.
 */
export function compareReports(baseline: Report, current: Report, options: CompareOptions = {}): Comparison {
  const percentage = is.numberThat("a percentage of 0 or more", (value) => value >= 0);
  const { threshold } = checkOptions("", options, { threshold: percentage.default(25) });
  const earlier = byCase(baseline.results);
  const pairsByCase = [...byCase(current.results)].map(([key, result]) => pairsOf(earlier.get(key), result));
  const pairs = pairsByCase.flat();
  const compared = pairsByCase.filter(({ length }) => length > 0).length;
  const slowdown = typicalSlowdown(pairs);
  const drift = Math.min(Math.max(slowdown, 1), MOST_DRIFT);
  const exceeds = (slow: Timing, fast: Timing, allowance: number): boolean =>
    slow.min > fast.p50 * allowance * (1 + threshold / 100) + NOISE_FLOOR_MS;

  const warnings = [
    // The library's version is what a comparison is meant to vary.
    ...differences("environments", { ...baseline.environment, version: "" }, { ...current.environment, version: "" }),
    ...differences("methods", baseline.method, current.method),
  ];
  const unmatched = current.results.length - compared;
  if (unmatched > 0) warnings.push(`not compared: ${counted(unmatched, "case")} not timed the same way in both runs`);
  if (slowdown > 1 + threshold / 100) {
    warnings.push(`most ops take ${slowdown.toFixed(2)} times as long: the machine is busier, or a change slowed all`);
  }
  return {
    compared,
    drift,
    regressions: pairs.filter(({ before, after }) => exceeds(after, before, drift)).map(changeOf),
    improvements: pairs.filter(({ before, after }) => exceeds(before, after, 1 / Math.min(slowdown, 1))).map(changeOf),
    warnings,
  };
}

/** Cases that differ only in their values have one description, and are told apart by their order. */
export function byCase(results: readonly CaseResult[]): Map<string, CaseResult> {
  const seen = new Map<string, number>();
  return new Map(
    results.map((result) => {
      const name = JSON.stringify([result.op, result.inputs]);
      seen.set(name, (seen.get(name) ?? 0) + 1);
      return [`${name}${seen.get(name)}`, result];
    }),
  );
}

function pairsOf(earlier: CaseResult | undefined, result: CaseResult): Pair[] {
  return PHASES.flatMap((phase) => {
    const [before, after] = [earlier?.[phase], result[phase]];
    const samePasses = phase !== "total" || earlier?.hasBackward === result.hasBackward;
    return before && after && samePasses ? { op: result.op, inputs: result.inputs, phase, before, after } : [];
  });
}

/** The median over ops, so that an op with many cases cannot move it. */
function typicalSlowdown(pairs: readonly Pair[]): number {
  const ratios = new Map<string, number[]>();
  for (const { op, before, after } of pairs) {
    if (before.min < NOISE_FLOOR_MS || after.min === 0) continue;
    const ofOp = ratios.get(op) ?? [];
    ofOp.push(after.min / before.min);
    ratios.set(op, ofOp);
  }
  const medians = [...ratios.values()].map((ofOp) => percentile(ofOp, 50));
  return medians.length < OPS_FOR_DRIFT ? 1 : percentile(medians, 50);
}

function changeOf({ before, after, ...pass }: Pair): Change {
  return { ...pass, before: before.p50, after: after.p50 };
}

function differences(what: string, before: object, after: object): string[] {
  return Object.keys({ ...before, ...after }).flatMap((key) => {
    const [was, is] = [before, after].map((each) => JSON.stringify(Reflect.get(each, key)) ?? "absent");
    return was === is ? [] : `the ${what} differ: ${key} was ${was} and is now ${is}`;
  });
}
