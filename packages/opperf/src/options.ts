import type { Device, DType } from "@kindling/tensor";
import { checkOptions, is } from "@kindling/tensor/internal";
import { oneOf } from "./inputs/checks.ts";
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

const MOST_RUNS = 1_000_000;

const RULES = {
  inputs: is.optional(is.anything),
  sizes: is
    .that('a list, such as ["small"]', (sizes) => Array.isArray(sizes) && sizes.length > 0)
    .default(DEFAULT_SIZES),
  runBackward: is.boolean.default(true),
  device: is.optional(is.string),
  dtype: is.oneOf(...DTYPES).default("float32"),
  profiler: is.oneOf(...PROFILERS, "python").default("native"),
  warmup: is.whole(0, MOST_RUNS).default(5),
  runs: is.whole(1, MOST_RUNS).default(20),
  onProgress: is.optional(is.func),
  signal: is.optional(is.having("an AbortSignal", "throwIfAborted")),
};

export function methodOf(options: PerformanceTestOptions): Method {
  const { profiler, dtype, warmup, runs, runBackward } = checkOptions("", options, RULES);
  return { profiler: profiler === "python" ? "wall" : profiler, dtype, warmup, runs, runBackward };
}

export function sizesOf({ sizes = DEFAULT_SIZES }: PerformanceTestOptions): Size[] {
  return [...new Set(sizes)].map((size) => oneOf("size", size, SIZES));
}
