import type { Backend } from "@kindling/graph";
import { platform } from "#platform";
import { CpuBackend } from "./cpu-backend.ts";
import { countVectorRegisters, hasRelaxedSimd, hasSimd } from "./platform/probe.ts";

const MAX_THREADS = 256;

export interface CpuBackendOptions {
  /** How many threads run kernels, the calling one included. The default is one for each core. */
  readonly threads?: number;
}

/** Starts a backend that compiles kernels to WebAssembly SIMD. Its results do not depend on the number of threads. */
export async function createCpuBackend(options: CpuBackendOptions = {}): Promise<Backend> {
  const { threads: wanted = Math.min(platform.cores, MAX_THREADS) } = options;
  if (!Number.isInteger(wanted) || wanted < 1 || wanted > MAX_THREADS) {
    throw new RangeError(`threads must be a whole number from 1 to ${MAX_THREADS}, not ${String(wanted)}`);
  }
  if (!hasSimd()) throw new Error("the CPU backend needs WebAssembly SIMD, which this engine lacks or has turned off");
  if (!hasRelaxedSimd()) platform.enableRelaxedSimd();
  const threads = platform.whyNoThreads ? 1 : wanted;
  return new CpuBackend(platform, {
    threads,
    sharedMemory: !platform.whyNoThreads,
    relaxedSimd: hasRelaxedSimd(),
    vectorRegisters: countVectorRegisters(),
  });
}
