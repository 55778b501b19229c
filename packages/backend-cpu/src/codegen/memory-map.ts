/**
 * The fixed start of the memory, which the main thread, the workers and the kernels all know:
 *
 *     control words | error text | kernel arguments | kernel code | scratch for each thread | heap ...
 */

/** Positions in an `Int32Array`. Words that threads fight over have a cache line each. */
export const CONTROL = {
  unfinished: 32,
  /** Changes with each job, for workers to wait on. */
  epoch: 48,
  sleepers: 49,
  mainSleeps: 50,
  codeId: 65,
  codeBytes: 66,
  pages: 67,
  /** 1 + the length of the error text, once a worker has failed. */
  failed: 68,
  /** Set by a failed guard, whose details are in its thread's `FAULT` record. */
  faulted: 69,
  /** Where the job's machine code is, if `codeBytes` is 0. */
  addressLow: 70,
  addressHigh: 71,
  /** The pages that idle workers should touch, from the next that none has claimed. */
  touchNext: 80,
  touchEnd: 81,
} as const;

export const ERROR_TEXT = { address: 512, bytes: 512 } as const;
export const ARGUMENTS = { address: 1024, bytes: 63 * 1024 } as const;
export const CODE = { address: 64 * 1024, bytes: 448 * 1024 } as const;

/** Word positions at the start of a thread's scratch. `task` counts from 1, and is 0 if no guard has failed. */
export const FAULT = { task: 0, site: 1, value: 2, detail: 3 } as const;

/** Then this thread's share of a job: how many of its tasks nobody has claimed (at most 0 if none), and where it ends. */
export const SHARE = { unclaimed: 4, end: 5 } as const;

/** The next two say what a task left in scratch for later ones. The pool clears the first before each job. */
export const KEPT = { list: 6, key: 7 } as const;

export const PAGE_BYTES = 65_536;
export const CACHE_LINE = 64;
/** What a kernel may use of its thread's scratch, which starts after those words. */
export const SCRATCH = { offset: CACHE_LINE, bytes: 768 * 1024 - CACHE_LINE } as const;

export function scratchAddress(thread: number): number {
  return CODE.address + CODE.bytes + thread * (SCRATCH.offset + SCRATCH.bytes);
}
