import { createCpuBackend } from "../src/index.ts";

/** Each value of the option `native` that works on this machine. Where there is x64 Linux, some machine code must. */
export async function tiers(): Promise<(false | "avx2" | "avx512")[]> {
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
  return [false, ...working];
}
