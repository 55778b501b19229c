import { availableParallelism, cpus } from "node:os";
import { setFlagsFromString } from "node:v8";
import { startNativeTier } from "../native/native-tier.ts";
import { cpuQuota } from "./cpu-quota.ts";
import { startWorker } from "./node-worker.ts";
import type { Platform } from "./platform.ts";

const IS_NODE_20 = Number.parseInt(process.versions.v8, 10) <= 11;
const NO_WORKERS = "under the permission model, they need --allow-worker";
/** In nodes. A smaller plan is soon compiled, and a larger one gains from an optimised compiler. */
const RESTRAINED = { least: 64, most: 10_000 };
/** V8's flags while a plan compiles, and as they usually are. A budget is how much a function runs between checks. */
const NO_OPTIMISING = ["--no-opt", "--opt"];
const HOTTEST_ONLY = ["--interrupt-budget=2000000", "--interrupt-budget=67584"];
const IS_TUNED = process.execArgv.some((flag) => /^--(no-?(opt|turbofan)$|interrupt[-_]budget)/.test(flag));
let unoptimisedPlans = 4;

/**
 * Node 20 would optimise hundreds of the compiler's functions as they first run, on four threads, which on few cores
 * starve those that compile and run kernels. Later versions do not. Where plans keep coming, the hottest are worth it.
 */
function restrainingOptimiser<R>(compile: () => R, nodes: number): R {
  if (nodes < RESTRAINED.least || nodes > RESTRAINED.most || IS_TUNED) return compile();
  const [during, after] = unoptimisedPlans-- > 0 ? NO_OPTIMISING : HOTTEST_ONLY;
  setFlagsFromString(during);
  try {
    return compile();
  } finally {
    setFlagsFromString(after);
  }
}

export const platform: Platform = {
  cores: Math.min(availableParallelism(), cpuQuota()),
  whyNoThreads: process.permission?.has("worker") === false ? NO_WORKERS : undefined,
  canBlock: true,
  startsWorkersLate: false,

  describeProcessor(): string {
    return cpus()[0]?.model.trim() || process.arch;
  },

  enableRelaxedSimd(): void {
    // Later versions of V8 have it on, and complain about the flag.
    if (IS_NODE_20) setFlagsFromString("--experimental-wasm-relaxed-simd");
  },

  whileCompiling: IS_NODE_20 ? restrainingOptimiser : undefined,
  startNativeTier,
  startWorker,
};
