import type { Allocation, ContractKernel } from "@kindling/graph";
import { WORKSPACE } from "../codegen/kernel-builder.ts";
import { contractKernel } from "../kernels/contract/contract-kernel.ts";
import { orient } from "../kernels/contract/orientation.ts";
import { tilingOf } from "../kernels/contract/tiling.ts";
import { countSizes, suitsWinograd } from "../kernels/convolution/winograd.ts";
import { addressOf, type Launch } from "./machine.ts";
import type { PlanContext } from "./packed-weights.ts";

/** The square of 2^16. The sums of an ordinary network stay far below that. */
const LARGEST_SIZE = 2 ** 32;

/**
 * Winograd's results are differences of its sums, so an infinite input would give NaN, and a huge one would drown
 * results in which its weight is zero. If a convolution is in `tiled` launches, this gives them and then one that
 * does it again directly when a sum was that large.
 */
export function checkingWinograd(
  kernel: ContractKernel,
  tiled: readonly Launch[],
  plan: PlanContext,
): Launch[] | undefined {
  const { targets, memory } = plan.machine;
  const target = targets.native ?? targets.portable;
  if (!suitsWinograd(kernel, target)) return undefined;
  const [{ position }, count] = [tiled[0], countSizes(kernel)];
  let direct: Launch[] | undefined;
  const run = (allocations: readonly Allocation[], numbers: Int32Array): void => {
    const first = addressOf(allocations[plan.locate(WORKSPACE.buffer).allocation]) / 4;
    const { floats } = memory;
    let checked = 0;
    while (checked < count && floats[first + checked] <= LARGEST_SIZE) checked++;
    if (checked === count) return;
    direct ??= plan.launchesOf(position, [contractKernel(orient(kernel, tilingOf(target)), target)]);
    for (const launch of direct) launch.run(allocations, numbers);
  };
  return [...tiled, { position, run }];
}
