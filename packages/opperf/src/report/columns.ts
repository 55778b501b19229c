import type { CaseResult, ProfilerName, Timing } from "./report.ts";

export interface Column {
  readonly title: string;
  value(result: CaseResult): string | number | undefined;
  /** Present for a column of numbers. */
  show?(value: number, result: CaseResult): string;
}

export const ABSENT = "---";

/** At least three significant digits, with no exponent. */
export function showNumber(value: number): string {
  return value === 0 ? "0" : value.toFixed(Math.min(6, Math.max(0, 2 - Math.floor(Math.log10(value)))));
}

function time(title: string, timing: (result: CaseResult) => Timing | undefined, statistic: keyof Timing): Column {
  return { title, value: (result) => timing(result)?.[statistic], show: (value) => value.toFixed(4) };
}

const operator: Column = { title: "Operator", value: ({ op }) => op };
const inputs: Column = { title: "Inputs", value: ({ inputs }) => inputs || undefined };

/** The one source of each profiler's header, separator and rows. */
export const COLUMNS: Readonly<Record<ProfilerName, readonly Column[]>> = {
  native: [
    operator,
    time("Avg Forward Time (ms)", ({ forward }) => forward, "mean"),
    time("Avg. Backward Time (ms)", ({ backward }) => backward, "mean"),
    { title: "Max Mem Usage (Storage) (Bytes)", value: ({ peakBytes }) => peakBytes, show: String },
    inputs,
  ],
  wall: [
    operator,
    time("Avg Time (ms)", ({ total }) => total, "mean"),
    time("P50 Time (ms)", ({ total }) => total, "p50"),
    time("P90 Time (ms)", ({ total }) => total, "p90"),
    time("P99 Time (ms)", ({ total }) => total, "p99"),
    inputs,
  ],
};

const THROUGHPUT: readonly Column[] = [
  {
    title: "Throughput",
    value: ({ throughput }) => (throughput?.unit === "GFLOP/s" ? throughput.gflops : throughput?.gbps),
    show: (value, { throughput }) => `${showNumber(value)} ${throughput?.unit}`,
  },
  {
    title: "Of Ceiling",
    value: ({ throughput }) => throughput?.share,
    show: (share) => `${(100 * share).toFixed(1)}%`,
  },
];

export function columnsWithThroughput(profiler: ProfilerName): Column[] {
  return COLUMNS[profiler].toSpliced(-1, 0, ...THROUGHPUT);
}

export function cellOf(column: Column, result: CaseResult): string {
  const value = column.value(result);
  if (value === undefined) return ABSENT;
  return typeof value === "number" && column.show ? column.show(value, result) : oneLine(String(value));
}

/** Line breaks would end a row, and a terminal would obey other control characters. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029]+/gu, " ");
}
