import type { Backend } from "@kindling/graph";
import type { Job } from "../build/job.ts";

/** Jobs by name. Each is run on the backend and compared with the reference. */
export type Cases = Readonly<Record<string, (job: Job) => void>>;

/** A case for each entry of a table. */
export function casesFor<T>(
  table: Readonly<Record<string, T>>,
  build: (job: Job, entry: T, name: string) => void,
  prefix = "",
): Cases {
  return Object.fromEntries(
    Object.entries(table).map(([name, entry]) => [prefix + name, (job: Job): void => build(job, entry, name)]),
  );
}

/** WGSL may flush denormals, lose the sign of zero, and divide inexactly. The CPU may not. */
export function isStrictIeee(backend: Backend): boolean {
  return backend.device === "cpu";
}

/** For results that pass through a few rounded operations on values near 1. */
export const ROUNDED = { relative: 1e-5, absolute: 1e-5 };
