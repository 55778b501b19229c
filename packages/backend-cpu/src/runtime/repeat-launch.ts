import { type Allocation, type RepeatKernel, stepOf } from "@kindling/graph";
import { partitionKernel } from "../kernels/partition-kernel.ts";
import { stepKernel } from "../kernels/repeat/step-kernel.ts";
import type { Launch } from "./machine.ts";
import type { PlanContext } from "./packed-weights.ts";

/** One step is prepared, whatever their number. */
export function repeatLaunch(kernel: RepeatKernel, position: number, plan: PlanContext): Launch {
  const { targets } = plan.machine;
  const [steps] = kernel.members[0].sizes;
  const first = stepOf(kernel, 0);
  const { kernels, numbers } = first;
  const whole = stepKernel(first, steps, targets.native ?? targets.portable);
  const each = plan.launchesOf(
    position,
    whole ? [whole] : kernels.flatMap((member) => partitionKernel(member, targets)),
  );
  const now = new Int32Array(numbers.length);
  return {
    position,
    run(allocations: readonly Allocation[], given: Int32Array): void {
      for (const [i, { from }] of numbers.entries()) now[i] = from === undefined ? 0 : given[from];
      for (let step = 0; step < steps; step++) {
        for (const launch of each) launch.run(allocations, now);
        for (let i = 0; i < now.length; i++) now[i] += numbers[i].stride;
      }
    },
  };
}
