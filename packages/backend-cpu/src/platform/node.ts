import { availableParallelism, cpus } from "node:os";
import { setFlagsFromString } from "node:v8";
import { startNativeTier } from "../native/native-tier.ts";
import { cpuQuota } from "./cpu-quota.ts";
import { startWorker } from "./node-worker.ts";
import type { Platform } from "./platform.ts";

export const platform: Platform = {
  cores: Math.min(availableParallelism(), cpuQuota()),
  canBlock: true,
  startsWorkersLate: false,

  describeProcessor(): string {
    return cpus()[0]?.model.trim() || process.arch;
  },

  enableRelaxedSimd(): void {
    // Later versions of V8 have it on, and complain about the flag.
    if (Number.parseInt(process.versions.v8, 10) <= 11) setFlagsFromString("--experimental-wasm-relaxed-simd");
  },

  startNativeTier,
  startWorker,
};
