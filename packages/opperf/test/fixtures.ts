import type { CaseResult, Method, Report, Timing } from "../src/index.ts";

/** Runs whose fastest took `min` and whose median took `p50`. */
export function timing(min: number, p50 = min): Timing {
  return { mean: p50, min, p50, p90: p50, p99: p50 };
}

export function result(op: string, fields: Partial<CaseResult> = {}): CaseResult {
  return { op, category: "unary", inputs: "input: float32(8, 8)", ...fields };
}

export function reportOf(results: CaseResult[], method: Partial<Method> = {}): Report {
  return {
    schema: 1,
    date: "2030-01-02T03:04:05.000Z",
    environment: {
      device: "cpu",
      processor: "Abacus",
      threads: 2,
      features: ["simd"],
      runtime: "Node",
      version: "1.0.0",
    },
    method: { profiler: "native", dtype: "float32", warmup: 5, runs: 20, runBackward: true, ...method },
    ceilings: { gflops: 100, gbps: 20 },
    results,
  };
}
