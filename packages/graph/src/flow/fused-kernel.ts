import type { Kernel } from "../ir/kernel.ts";

/** A kernel on its way into a plan. Its buffers are still the ids of values. */
export interface FusedKernel {
  readonly kernel: Kernel;
  /** The tape's nodes that it computes. */
  readonly nodes: readonly number[];
  readonly phase: number;
  /** Set for one of several kernels that write one value, which must stay as it is and where it is. */
  readonly pinned?: boolean;
}
