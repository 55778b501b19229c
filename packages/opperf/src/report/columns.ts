import type { CaseResult, Phase, ProfilerName, Timing } from "./report.ts";
import { formatResult, rateOf } from "./wording.ts";

export interface Column {
  readonly title: string;
  value(result: CaseResult): string | number | undefined;
  /** Present for a column of numbers. */
  show?(value: number, result: CaseResult): string | undefined;
}

type Columns = Readonly<Record<ProfilerName, readonly Column[]>>;

export const ABSENT = "---";

function time(title: string, phase: Phase, statistic: keyof Timing): Column {
  return { title, value: (result) => result[phase]?.[statistic], show: (value) => value.toFixed(4) };
}

function median(title: string, phase: Phase): Column {
  return { ...time(title, phase, "p50"), show: (_, result) => formatResult(result)[phase] };
}

const operator: Column = { title: "Operator", value: ({ op }) => op };
const inputs: Column = { title: "Inputs", value: ({ inputs }) => inputs || undefined };
const memory: Column = { title: "Peak Bytes", value: ({ peakBytes }) => peakBytes, show: String };
const tails = [time("P90 Time (ms)", "total", "p90"), time("P99 Time (ms)", "total", "p99")];
const rates: readonly Column[] = [
  {
    title: "Throughput",
    value: ({ throughput }) => throughput && rateOf(throughput),
    show: (_, result) => formatResult(result).rate,
  },
  {
    title: "Of Ceiling",
    value: ({ throughput }) => throughput?.share,
    show: (_, result) => formatResult(result).share,
  },
];

/** For people. The times are the medians, from which the rates follow. */
export const READABLE_COLUMNS: Columns = {
  native: [
    operator,
    median("Median Forward", "forward"),
    median("Median Backward", "backward"),
    memory,
    ...rates,
    inputs,
  ],
  wall: [operator, median("Median Time", "total"), ...tails, ...rates, inputs],
};

/** For programs: plain numbers, under the titles that MXNet's OpPerf gives them. */
export const MXNET_COLUMNS: Columns = {
  native: [
    operator,
    time("Avg Forward Time (ms)", "forward", "mean"),
    time("Avg. Backward Time (ms)", "backward", "mean"),
    { ...memory, title: "Max Mem Usage (Storage) (Bytes)" },
    inputs,
  ],
  wall: [operator, time("Avg Time (ms)", "total", "mean"), time("P50 Time (ms)", "total", "p50"), ...tails, inputs],
};

export function cellOf(column: Column, result: CaseResult): string {
  const value = column.value(result);
  if (value === undefined) return ABSENT;
  return (typeof value === "number" && column.show?.(value, result)) || oneLine(String(value));
}

/** Line breaks would end a row, and a terminal would obey other control characters. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029]+/gu, " ");
}
