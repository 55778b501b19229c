import { BACKENDS } from "../src/node/backends.ts";

/** The values of the option `native` that this machine has, with the default last. */
export async function tiers(): Promise<(false | "avx2" | "avx512")[]> {
  const all = [false, "avx2", "avx512"] as const;
  const backend = await BACKENDS.cpu();
  const widest = all.findIndex((native) => backend.info.description.endsWith(`with ${native}`));
  backend.dispose();
  return all.slice(0, Math.max(0, widest) + 1);
}
