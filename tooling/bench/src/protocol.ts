import type { Setup, StepCost } from "./library.ts";
import type { Workload } from "./workloads.ts";

export type Request =
  /** Loads the library at this URL, builds the workload and times its first step. */
  | { type: "start"; library: string; setup: Setup; workload: Workload }
  /** Times `steps` steps together, again and again, until `count` samples are taken or `ms` are spent. */
  | { type: "sample"; steps: number; count: number; ms: number }
  /** Counts what a step costs, if the library can. */
  | { type: "cost" };

export interface Timing {
  /** Milliseconds for a step. */
  samples: number[];
  loss?: number;
  description?: string;
  cost?: StepCost;
}

export type Reply = Timing | { error: string };
