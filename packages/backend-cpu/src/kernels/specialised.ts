type Generators = typeof import("../specialised-kernels.ts");

/** Absent in a page that has no op that needs them. */
export let specialised: Generators | undefined;

export function useSpecialised(generators: Generators): void {
  specialised = generators;
}
