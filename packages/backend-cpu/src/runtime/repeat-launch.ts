import { type RepeatKernel, stepOf } from "@kindling/graph";
import type { PartitionedKernel } from "../codegen/kernel-builder.ts";
import { partitionKernel, type Targets } from "../kernels/partition-kernel.ts";
import { stepKernel } from "../kernels/repeat/step-kernel.ts";
import type { Launch } from "./machine.ts";

/** One step is prepared, whatever their number. */
export function repeatLaunch(
  kernel: RepeatKernel,
  targets: Targets,
  launchPieces: (pieces: readonly PartitionedKernel[]) => Launch,
): Launch {
  const [steps] = kernel.members[0].sizes;
  const first = stepOf(kernel, 0);
  const { kernels, numbers } = first;
  const whole = stepKernel(first, steps, targets.native ?? targets.portable);
  const launch = launchPieces(whole ? [whole] : kernels.flatMap((member) => partitionKernel(member, targets)));
  const now = new Int32Array(numbers.length);
  return (addresses, given, allocations) => {
    for (const [i, { from }] of numbers.entries()) now[i] = from === undefined ? 0 : given[from];
    for (let step = 0; step < steps; step += whole?.partition.steps ?? 1) {
      launch(addresses, now, allocations);
      for (let i = 0; i < now.length; i++) now[i] += numbers[i].stride;
    }
  };
}
