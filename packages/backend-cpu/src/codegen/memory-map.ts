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
  pages: 67,
  /** 1 + the length of the error text, once a worker has failed. */
  failed: 68,
  /** Set by a failed guard, whose details are in its thread's `FAULT` record. */
  faulted: 69,
  /** The pages that idle workers should touch, from the next that none has claimed. */
  touchNext: 80,
  touchEnd: 81,
} as const;

export const ERROR_TEXT = { address: 512, bytes: 512 } as const;
export const ARGUMENTS = { address: 1024, bytes: 63 * 1024 } as const;
export const CODE = { address: 64 * 1024, bytes: 448 * 1024 } as const;

/**
 * The code starts with a word that counts the stages of a chain, or is 0, and then these words for each of the job's
 * kernels. The address is that of a WebAssembly module further on or, if that has no bytes, of machine code.
 */
export const LISTED = { id: 0, bytes: 1, addressLow: 2, addressHigh: 3 } as const;

export function listedAt(position: number): number {
  return CODE.address / 4 + 1 + 4 * position;
}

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
/** After that, a thread puts together the arguments for a stage of a chain. */
export const OWN_ARGUMENTS: number = SCRATCH.offset + SCRATCH.bytes;

export function scratchAddress(thread: number): number {
  return CODE.address + CODE.bytes + thread * (OWN_ARGUMENTS + ARGUMENTS.address + ARGUMENTS.bytes);
}
