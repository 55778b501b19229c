import type { CaseResult, Phase, Throughput, Timing } from "./report.ts";

/** A case's figures for people to read: the median time of each pass that it has, its rate and that of the ceiling. */
export type ResultText = Readonly<Partial<Record<Phase | "rate" | "share", string>>>;

const ABOVE_CEILING =
  "* The ceilings are the rates of a large matmul and add, not the hardware's limits. A case passes them if its data " +
  "stays in a nearer cache, if it only reads or only writes, or if the device was busier while they were measured.";

/** The words and numbers that the `table` and `html` formats give a case, for a display of your own. */
export function formatResult({ forward, backward, total, throughput }: CaseResult): ResultText {
  return {
    forward: forward && showTime(forward),
    backward: backward && showTime(backward),
    total: total && showTime(total),
    rate: throughput && `${showNumber(rateOf(throughput))} ${throughput.unit}`,
    share: throughput && `${(100 * throughput.share).toFixed(1)}%${throughput.share > 1 ? "*" : ""}`,
  };
}

/** Sentences on some results: how many were measured, failed or skipped, and why any is above its ceiling. */
export function summarizeResults(results: readonly CaseResult[]): string[] {
  const [failed, skipped] = (["error", "skipped"] as const).map(
    (field) => results.filter((result) => result[field] !== undefined).length,
  );
  const counts = [
    `Measured ${counted(results.length - failed - skipped, "case")}`,
    failed > 0 && `${failed} failed`,
    skipped > 0 && `${skipped} skipped`,
  ];
  const isAbove = results.some(({ throughput }) => throughput && throughput.share > 1);
  return [`${counts.filter(Boolean).join("; ")}.`, ...(isAbove ? [ABOVE_CEILING] : [])];
}

/** A run that the clock did not see leaves the others too coarse to trust. */
function showTime({ p50, min, kernels }: Timing): string {
  return kernels === 0 ? "no kernel" : min === 0 ? "too quick" : `${showNumber(p50)} ms`;
}

export function rateOf({ unit, gflops, gbps }: Throughput): number {
  return unit === "GB/s" ? gbps : gflops;
}

/** At least three significant digits, with no exponent. */
export function showNumber(value: number): string {
  return value === 0 ? "0" : value.toFixed(Math.min(8, Math.max(0, 2 - Math.floor(Math.log10(value)))));
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
