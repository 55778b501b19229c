import { type Allocation, type RepeatKernel, stepOf } from "@kindling/graph";
import type { PartitionedKernel } from "../codegen/kernel-builder.ts";
import { isMatrixProduct } from "../kernels/contract/partition.ts";
import { prepack } from "../kernels/contract/prepacked.ts";
import { partitionKernel } from "../kernels/partition-kernel.ts";
import type { Launch } from "./machine.ts";
import type { PlanContext } from "./packed-weights.ts";

/** With fewer steps, or fewer rows in each, the weights are better read where they lie. */
const WORTH_PACKING = { steps: 4, rows: 5 };

/** One step is prepared, whatever their number, and the weights are packed once for all. */
export function repeatLaunch(kernel: RepeatKernel, position: number, plan: PlanContext): Launch {
  const { targets } = plan.machine;
  const [steps, rows] = kernel.members[0].sizes;
  const { kernels, numbers } = stepOf(kernel, 0);
  const [product, map] = kernels;
  const packs =
    steps >= WORTH_PACKING.steps && rows >= WORTH_PACKING.rows && !product.bfloat16 && isMatrixProduct(product);
  const packed = packs ? prepack(product, product.right.buffer, targets.native ?? targets.portable) : undefined;
  const partition = (each: (typeof kernels)[number]): PartitionedKernel[] => partitionKernel(each, targets);
  const first = plan.launchesOf(position, packed?.copies.flatMap(partition) ?? []);
  const each = plan.launchesOf(position, [...(packed ? [packed.product] : partition(product)), ...partition(map)]);
  plan.reserve(packed?.bytes ?? 0);
  const now = new Int32Array(numbers.length);
  return {
    position,
    run(allocations: readonly Allocation[], given: Int32Array): void {
      for (const [i, { from }] of numbers.entries()) now[i] = from === undefined ? 0 : given[from];
      for (const launch of first) launch.run(allocations, now);
      for (let step = 0; step < steps; step++) {
        for (const launch of each) launch.run(allocations, now);
        for (let i = 0; i < now.length; i++) now[i] += numbers[i].stride;
      }
    },
  };
}
