/** The default comes first. */
export const SCHEDULES = ["minMemory", "sequential", "breadthFirst"] as const;
/** A way to order kernels; see `CompileOptions`. */
export type Schedule = (typeof SCHEDULES)[number];

export interface CompileOptions {
  /** The order of kernels: for the lowest peak of memory (the default), as recorded, or breadth-first. */
  readonly schedule?: Schedule;
  /** Whether ops may share kernels, and cheap values be computed again instead of kept. On by default. */
  readonly fuse?: boolean;
}

export function encodeOptions({ schedule = SCHEDULES[0], fuse = true }: CompileOptions): number {
  return 2 * SCHEDULES.indexOf(schedule) + Number(!fuse);
}
