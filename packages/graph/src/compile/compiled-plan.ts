import type { Executable } from "../backend.ts";
import type { FaultMessage } from "../ir/expr.ts";
import type { Blueprint } from "./blueprint.ts";
import type { PlanOfCalls } from "./plan-of-calls.ts";

/**
 * A plan, and how to give it a tape's storages. It refers to nodes and inputs by position, so that it serves every
 * tape with the same key. A run's allocations are the tape's inputs, then `ownBytes`.
 */
export interface CompiledPlan {
  readonly plan: PlanOfCalls;
  readonly executable: Executable;
  /** What it was made from, and whether with other sizes than that has. */
  readonly blueprint: Blueprint;
  readonly isResized: boolean;
  /** The sizes of the allocations that a run makes: new outputs, then the arena's slabs. */
  readonly ownBytes: readonly number[];
  /** Where the arena's slabs start in `ownBytes`. */
  readonly firstSlab: number;
  /** The surviving nodes, each with the allocation that it takes over. A late one is written after the checks. */
  readonly outputs: readonly { readonly node: number; readonly allocation: number; readonly isLate: boolean }[];
  /** How many kernels must have run before none can fail. */
  readonly checkingKernels: number;
  /** For each guard site. */
  readonly sites: readonly { readonly node: number; readonly message: FaultMessage }[];
  /** For each kernel, the bytes of the arena that are in use while it runs. */
  readonly liveBytes: readonly number[];
}
