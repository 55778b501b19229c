import type { InputSet } from "../inputs/input-set.ts";
import { findOp } from "../inputs/ops.ts";
import type { Ceilings, Environment, Method, ProfilerName } from "../report/report.ts";
import { measure } from "./measure.ts";

/** Once a run takes this long, the device is full and a larger one would only cost time. */
const LONG_ENOUGH_MS = 8;
/** Below this, the rounding of a GPU's timestamps can make the fastest run look far faster than it was. */
const COARSEST_CLOCK_MS = 1;

const PRODUCTS = [128, 256, 512, 1024, 2048, 4096].map((n) => ({ input: [n, n], other: [n, n] }));
const STREAMS = [2 ** 20, 2 ** 22, 2 ** 24].map((n) => ({ input: [n], other: [n] }));

const measured = new Map<string, Ceilings>();

/** The best rates of a matrix product and of an addition on the default device, measured once in a process. */
export async function ceilingsOf(
  environment: Environment,
  profiler: ProfilerName,
  signal?: AbortSignal,
): Promise<Ceilings> {
  const key = JSON.stringify([environment, profiler]);
  const method: Method = { profiler, dtype: "float32", warmup: 2, runs: 8, runBackward: false };

  async function bestRate(op: string, cases: readonly InputSet[], counted: "flops" | "bytes"): Promise<number> {
    let best = 0;
    for (const inputs of cases) {
      const { forward, total, work } = await measure(findOp(op), inputs, method, signal);
      const { min = 0, p50 = 0 } = forward ?? total ?? {};
      const isExact = environment.device === "cpu" ? min > 0 : min >= COARSEST_CLOCK_MS;
      const milliseconds = isExact ? min : p50;
      if (work && milliseconds > 0) best = Math.max(best, work[counted] / milliseconds / 1e6);
      if (milliseconds >= LONG_ENOUGH_MS) break;
    }
    return best;
  }

  const ceilings = measured.get(key) ?? {
    gflops: await bestRate("matmul", PRODUCTS, "flops"),
    gbps: await bestRate("add", STREAMS, "bytes"),
  };
  measured.set(key, ceilings);
  return ceilings;
}
