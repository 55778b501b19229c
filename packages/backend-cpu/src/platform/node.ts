import { availableParallelism, cpus } from "node:os";
import { setFlagsFromString } from "node:v8";
import { startNativeTier } from "../native/native-tier.ts";
import { cpuQuota } from "./cpu-quota.ts";
import { startWorker } from "./node-worker.ts";
import type { Platform } from "./platform.ts";

const IS_NODE_20 = Number.parseInt(process.versions.v8, 10) <= 11;
/** In nodes. A smaller plan is soon compiled, and a larger one gains from an optimised compiler, as many plans do. */
const UNOPTIMISED = { least: 64, most: 10_000 };
let unoptimisedPlans = process.execArgv.some((flag) => /^--no-?(opt|turbofan)$/.test(flag)) ? 0 : 4;

/**
 * Node 20 would optimise hundreds of the compiler's functions as they first run, on four threads, which on few cores
 * starve the one that compiles. Later versions do not.
 */
function withoutOptimiser<R>(compile: () => R, nodes: number): R {
  if (nodes < UNOPTIMISED.least || nodes > UNOPTIMISED.most || unoptimisedPlans-- <= 0) return compile();
  setFlagsFromString("--no-opt");
  try {
    return compile();
  } finally {
    setFlagsFromString("--opt");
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

  whileCompiling: IS_NODE_20 ? withoutOptimiser : undefined,
  startNativeTier,
  startWorker,
};
