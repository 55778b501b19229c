export type { InputSet, TensorSpec } from "./inputs/input-set.ts";
export type { Op } from "./inputs/ops.ts";
export type { Size } from "./inputs/sizes.ts";
export type { PerformanceTestOptions, Progress } from "./options.ts";
export { type Change, type CompareOptions, type Comparison, compareReports } from "./report/compare.ts";
export { type Format, formatReport } from "./report/format.ts";
export type {
  CaseResult,
  Ceilings,
  Environment,
  Method,
  ProfilerName,
  Report,
  Throughput,
  Timing,
} from "./report/report.ts";
export { formatResult, type ResultText, summarizeResults } from "./report/wording.ts";
export { runPerformanceTest } from "./run.ts";
