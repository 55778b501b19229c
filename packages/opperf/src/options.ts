import type { Device, DType } from "@kindling/tensor";
import { assertKnownKeys, isRecord, oneOf } from "./inputs/checks.ts";
import { DTYPES, type InputSet } from "./inputs/input-set.ts";
import { DEFAULT_SIZES, SIZES, type Size } from "./inputs/sizes.ts";
import { type CaseResult, type Method, PROFILERS, type ProfilerName } from "./report/report.ts";

export interface Progress {
  /** The case that has just finished. */
  readonly result: CaseResult;
  readonly done: number;
  readonly total: number;
}

export interface PerformanceTestOptions {
  /** One list of cases for all the ops, or lists by op name. An op without any gets its default inputs. */
  readonly inputs?: readonly InputSet[] | Readonly<Record<string, readonly InputSet[]>>;
  /** Which default inputs to use; by default small, large and awkward. */
  readonly sizes?: readonly Size[];
  /** Whether to time the gradient too, where there is one. By default true. */
  readonly runBackward?: boolean;
  /** By default, the default device. */
  readonly device?: Device;
  /** Of the inputs that name none. By default float32. */
  readonly dtype?: DType;
  /** `"native"`, the default, takes kernel time and peak memory from the backend. `"wall"` times whole runs. */
  readonly profiler?: ProfilerName | "python";
  /** How many runs to discard, after the one that compiles. By default 5. */
  readonly warmup?: number;
  /** How many runs to measure. By default 20. */
  readonly runs?: number;
  /** Called after each case. */
  readonly onProgress?: (progress: Progress) => void;
  /** Stops between two runs, and rejects with the signal's reason. */
  readonly signal?: AbortSignal;
}

const OPTIONS: readonly (keyof PerformanceTestOptions)[] = [
  "inputs",
  "sizes",
  "runBackward",
  "device",
  "dtype",
  "profiler",
  "warmup",
  "runs",
  "onProgress",
  "signal",
];
const MOST_RUNS = 1_000_000;

export function methodOf(options: PerformanceTestOptions): Method {
  if (!isRecord(options as unknown)) throw new TypeError("options must be an object, such as { runs: 20 }");
  assertKnownKeys("option", options, OPTIONS);
  const { profiler = "native", dtype = "float32", warmup = 5, runs = 20, runBackward = true } = options;
  if (typeof runBackward !== "boolean") throw new TypeError("runBackward must be true or false");
  return {
    profiler: profiler === "python" ? "wall" : oneOf("profiler", profiler, PROFILERS),
    dtype: oneOf("dtype", dtype, DTYPES),
    warmup: count("warmup", warmup, 0),
    runs: count("runs", runs, 1),
    runBackward,
  };
}

export function sizesOf({ sizes = DEFAULT_SIZES }: PerformanceTestOptions): Size[] {
  if (!Array.isArray(sizes) || sizes.length === 0) throw new TypeError('sizes must be a list, such as ["small"]');
  return [...new Set(sizes)].map((size) => oneOf("size", size, SIZES));
}

function count(name: string, value: number, least: number): number {
  if (Number.isInteger(value) && value >= least && value <= MOST_RUNS) return value;
  throw new RangeError(`${name} must be a whole number from ${least} to ${MOST_RUNS}, not ${String(value)}`);
}
