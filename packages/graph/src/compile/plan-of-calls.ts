import type { Plan, PlanBuffer } from "../backend.ts";
import type { TimedCall } from "../flow/buffered.ts";
import { type Call, callOf, kernelOf } from "../ir/call.ts";
import type { Kernel } from "../ir/kernel.ts";

/** A plan as the compiler makes it. Its kernels are spelled out only if somebody asks for them. */
export class PlanOfCalls implements Plan {
  readonly calls: readonly TimedCall[];
  readonly buffers: readonly PlanBuffer[];
  readonly numberCount: number;
  #kernels: readonly Kernel[] | undefined;

  constructor(calls: readonly TimedCall[], buffers: readonly PlanBuffer[], numberCount: number) {
    this.calls = calls;
    this.buffers = buffers;
    this.numberCount = numberCount;
  }

  get kernels(): readonly Kernel[] {
    this.#kernels ??= this.calls.map(kernelOf);
    return this.#kernels;
  }
}

/** A plan's kernels, in the form in which a backend can prepare those that are alike once. */
export function callsOf(plan: Plan): readonly Call[] {
  return plan instanceof PlanOfCalls ? plan.calls : plan.kernels.map((kernel) => callOf(kernel));
}
