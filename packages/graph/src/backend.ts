import type { AttentionProblem } from "./ir/attention.ts";
import type { ContractKernel, Kernel, LoopKernel } from "./ir/kernel.ts";

/** A range of device memory. Backends add what they need to find it. */
export interface Allocation {
  readonly bytes: number;
}

/** One of a plan's buffers: a range within one of the allocations that each run is given. */
export interface PlanBuffer {
  readonly allocation: number;
  /** A multiple of the backend's `alignment`. */
  readonly byteOffset: number;
  readonly bytes: number;
}

/**
 * Kernels to run in order. Buffers whose lifetimes do not meet may overlap, but the different buffers of one kernel
 * never do. A run's allocations are all distinct.
 */
export interface Plan {
  readonly kernels: readonly Kernel[];
  readonly buffers: readonly PlanBuffer[];
  /** How many numbers a run is given. */
  readonly numberCount: number;
}

/** Turns what a backend knows about a run into terms that the user knows. It stays valid after the run. */
export interface RunReport {
  /** The error to throw for a failed guard. */
  fault(site: number, value: number, detail: number): Error;
  /** The ops behind a kernel, or behind the whole run, for an error message. */
  describe(kernel?: number): string;
  /**
   * Set if the kernels from this one on overwrite state. They come after every guard, and must not run while a
   * failure, of this run or an earlier one, has yet to be thrown.
   */
  readonly commitFrom?: number;
  /** Call it just before a later read throws this run's failure. No run that was queued until then may commit. */
  failed?(error: Error): void;
  /** Set while profiling: call it with each kernel's device time, by the time `synchronize` resolves. */
  readonly time?: (kernel: number, milliseconds: number) => void;
}

/** A plan that a backend has prepared. */
export interface Executable {
  /**
   * Runs or queues the kernels, and returns without waiting for a GPU. `numbers` holds the bits of each f32 or i32.
   * The caller reuses both arrays, and may free the allocations at once. A failed guard may stop the kernels after
   * its own. Its error is thrown once, by the run or by the next `read` or `synchronize`.
   */
  run(allocations: readonly Allocation[], numbers: Int32Array, report: RunReport): void;
  /** Called when the plan leaves the cache. Queued runs still finish. */
  dispose(): void;
}

export interface BackendLimits {
  /** The most distinct buffers that one kernel may use; at least 6. */
  readonly maxBuffers: number;
  /** The largest allocation. */
  readonly maxBytes: number;
  /** If it is less: the largest that kernels reach directly, and so the most that temporaries share. */
  readonly slabBytes?: number;
  /** In bytes; a power of two, at least 16. */
  readonly alignment: number;
}

export interface MemoryUsage {
  /** Held by allocations, and by the backend's own scratch space. */
  readonly usedBytes: number;
  /** The most that `usedBytes` has been since `resetPeak`. */
  readonly peakBytes: number;
  /** Taken from the system, used or not. */
  readonly reservedBytes: number;
}

export interface BackendInfo {
  /** The processor or adapter, in words. */
  readonly description: string;
  /** How many CPU threads run kernels; absent on a GPU. */
  readonly threads?: number;
  /** Whether contractions can run in float16. */
  readonly float16: boolean;
  /** What is on or off, such as SIMD or subgroups. One that is off says why, and how to turn it on. */
  readonly features: Readonly<Record<string, { readonly enabled: boolean; readonly reason?: string }>>;
}

/**
 * The module of an op with kernels of its own, such as attention, sets `wanted` as it loads. A bundle without such an op
 * has no such module, so a backend need not download those kernels.
 */
export const specialisedKernels: { wanted: boolean } = { wanted: false };

/** Thrown by `allocate`. The backend stays usable. */
export class OutOfMemoryError extends Error {
  override readonly name = "OutOfMemoryError";
}

/**
 * A device. Calls take effect in the order they are made, though a GPU only queues them. Results depend on the
 * kernels and the device's features alone, never on timing, thread count, addresses or what is cached.
 */
export interface Backend {
  /** The name that users know the device by: `"cpu"` or `"webgpu"`. */
  readonly device: string;
  readonly info: BackendInfo;
  readonly limits: BackendLimits;

  /** At least 4 bytes, with any contents. The same sequence of calls gives the same addresses. */
  allocate(bytes: number): Allocation;
  free(allocation: Allocation): void;
  /** Copies `data`, which the caller may then change, into an allocation, by default at its start. */
  write(allocation: Allocation, data: Float32Array | Int32Array, byteOffset?: number): void;
  /**
   * A copy of the range as it is now. The caller may free or overwrite the allocation at once. The backend may fill
   * and return `spare`, which is `bytes` long, rather than make a buffer.
   */
  read(allocation: Allocation, byteOffset: number, bytes: number, spare?: ArrayBuffer): Promise<ArrayBuffer>;
  /** Present where a read needs no waiting. */
  readSync?(allocation: Allocation, byteOffset: number, bytes: number): ArrayBuffer;
  /** Resolves when all queued work has finished, and rejects if any of it failed. */
  synchronize(): Promise<void>;
  /** Present without `readSync`: whether all work so far succeeds. A failure is still thrown by the next read. */
  hasSucceeded?(): Promise<boolean>;
  /**
   * Present without `readSync`: a failure of the runs from now until the returned function is called is given by that
   * function alone, and concerns no other run or read.
   */
  setApart?(): () => Promise<Error | undefined>;

  /**
   * Into how many parts, at most, to cut the outermost reduced axis of a contraction or a one-pass reduction that
   * has too few results to fill the device; 1 to leave it whole.
   */
  split(kernel: SplittableKernel): number;
  /** Whether to record a fused kernel for this. Otherwise the op records its composite of the other kinds. */
  fuses?(problem: AttentionProblem): boolean;
  /** True until its specialised kernels have loaded. It must not be given attention or a `RepeatKernel` before. */
  readonly lacksKernels?: boolean;
  /** Whether those kernels include code for each `Routine`. */
  readonly hasRoutines?: boolean;
  /** Runs the compilation of a new plan of so many nodes, its `prepare` included. */
  whileCompiling?<R>(compile: () => R, nodes: number): R;
  /** Returns at once; compilation may go on in the background. */
  prepare(plan: Plan): Executable;

  memory(): MemoryUsage;
  resetPeak(): void;
  /** Releases threads and memory. A process must also be able to exit without it. */
  dispose(): void;
}

/** The kernels that reduce, and so can be split. */
export type SplittableKernel = LoopKernel | ContractKernel;
