import type { Backend } from "@kindling/graph";
import { loadKernels } from "#load-kernels";
import { platform } from "#platform";
import { MIN_LANES } from "./builder/vector.ts";
import { CpuBackend } from "./cpu-backend.ts";
import { countVectorRegisters, hasRelaxedSimd, hasSimd } from "./platform/probe.ts";
import type { InstructionSet } from "./x86/instructions.ts";

const MAX_THREADS = 256;

export interface CpuBackendOptions {
  /** How many threads run kernels, the calling one included. The default is one for each core. */
  readonly threads?: number;
  /**
   * Whether kernels may be machine code. By default they are, in the widest instruction set that works, and else
   * WebAssembly. Naming a set, as a test may, makes it an error if that one does not work.
   */
  readonly native?: boolean | InstructionSet;
}

/** Starts a backend that compiles kernels for this processor. Its results do not depend on the number of threads. */
export async function createCpuBackend(options: CpuBackendOptions = {}): Promise<Backend> {
  const { threads: wanted = Math.min(platform.cores, MAX_THREADS), native = true } = options;
  if (!Number.isInteger(wanted) || wanted < 1 || wanted > MAX_THREADS) {
    throw new RangeError(`threads must be a whole number from 1 to ${MAX_THREADS}, not ${String(wanted)}`);
  }
  if (![true, false, "avx2", "avx512"].includes(native)) {
    throw new TypeError(`native must be true, false, "avx2" or "avx512", not ${String(native)}`);
  }
  if (!hasSimd()) throw new Error("the CPU backend needs WebAssembly SIMD, which this engine lacks or has turned off");
  if (!hasRelaxedSimd()) platform.enableRelaxedSimd();
  await loadKernels();
  const threads = platform.whyNoThreads ? 1 : wanted;
  return new CpuBackend(
    platform,
    {
      threads,
      lanes: MIN_LANES,
      sharedMemory: !platform.whyNoThreads,
      relaxedSimd: hasRelaxedSimd(),
      vectorRegisters: countVectorRegisters(),
    },
    native,
  );
}
