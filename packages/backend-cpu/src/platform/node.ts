import { availableParallelism, cpus } from "node:os";
import { setFlagsFromString } from "node:v8";
import { Worker } from "node:worker_threads";
import { startNativeTier } from "../native/native-tier.ts";
import { cpuQuota } from "./cpu-quota.ts";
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

  startWorker(source, data, onError): () => void {
    // Without the parent's options and NODE_OPTIONS, no loader or preloaded module runs in the worker.
    const options = { eval: true, workerData: data, execArgv: [], env: {} };
    const worker = new Worker(`(${source})(require("node:worker_threads").workerData, ${data.connect})`, options);
    worker.on("error", (error) => onError(error.message));
    worker.unref();
    return () => void worker.terminate();
  },
};
