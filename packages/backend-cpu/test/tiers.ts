import { createCpuBackend } from "../src/index.ts";

/** The instruction sets that work on this machine. Where there is x64 Linux or Windows, AVX2 must. */
export async function instructionSets(): Promise<("avx2" | "avx512")[]> {
  const working = [];
  for (const native of ["avx2", "avx512"] as const) {
    try {
      (await createCpuBackend({ native })).dispose();
      working.push(native);
    } catch (error) {
      if (!/lacks avx512|is for x64/.test(error.message)) throw error;
      console.warn(`Not testing ${native}: ${error.message}`);
    }
  }
  return working;
}

/** Each value of the option `native` that works on this machine. */
export async function tiers(): Promise<(false | "avx2" | "avx512")[]> {
  return [false, ...(await instructionSets())];
}
