import { availableParallelism, cpus } from "node:os";
import { setFlagsFromString } from "node:v8";
import { startNativeTier } from "../native/native-tier.ts";
import { cpuQuota } from "./cpu-quota.ts";
import { startWorker } from "./node-worker.ts";
import type { Platform } from "./platform.ts";

const IS_NODE_20 = Number.parseInt(process.versions.v8, 10) <= 11;
/** How many bytes of its code a function runs before Node 20 may optimise it. */
const USUAL_BUDGET = 66 * 1024;
const LARGE_PLAN = 64;
/** A program that goes on compiling is better off with an optimised compiler. */
let patientPlans = 4;

/**
 * Node 20 would optimise hundreds of the compiler's functions as they first run, on four threads, which on few cores
 * doubles the time of a first step. So only those that stay hot for far longer are. Later versions do as well unaided.
 */
function withPatientOptimiser<R>(compile: () => R, nodes: number): R {
  if (nodes < LARGE_PLAN || patientPlans-- <= 0) return compile();
  setFlagsFromString(`--interrupt-budget=${32 * USUAL_BUDGET}`);
  try {
    return compile();
  } finally {
    setFlagsFromString(`--interrupt-budget=${USUAL_BUDGET}`);
  }
}

export const platform: Platform = {
  cores: Math.min(availableParallelism(), cpuQuota()),
  canBlock: true,
  startsWorkersLate: false,

  describeProcessor(): string {
    return cpus()[0]?.model.trim() || process.arch;
  },

  enableRelaxedSimd(): void {
    // Later versions of V8 have it on, and complain about the flag.
    if (IS_NODE_20) setFlagsFromString("--experimental-wasm-relaxed-simd");
  },

  whileCompiling: IS_NODE_20 && !process.execArgv.join().includes("budget") ? withPatientOptimiser : undefined,
  startNativeTier,
  startWorker,
};
