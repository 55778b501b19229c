import type { ContractKernel } from "@kindling/graph";
import { WORKSPACE } from "../codegen/kernel-builder.ts";
import { contractKernel } from "../kernels/contract/contract-kernel.ts";
import { orient } from "../kernels/contract/orientation.ts";
import { tilingOf } from "../kernels/contract/tiling.ts";
import { suitsWinograd, winograd } from "../kernels/convolution/winograd.ts";
import { chainLaunch } from "./chain-launch.ts";
import { launchOf } from "./kernel-launch.ts";
import { inTurn, type Launch, type Machine, slotOf } from "./machine.ts";

/** The square of 2^16. The sums of an ordinary network stay far below that. */
const LARGEST_SIZE = 2 ** 32;

/**
 * Winograd's results are differences of its sums, so an infinite input would give NaN, and a huge one would drown
 * results in which its weight is zero. So when a sum was that large, the direct kernel runs after the tiles.
 */
export function winogradLaunch(
  machine: Machine,
  kernel: ContractKernel,
): { readonly launch: Launch; readonly workspaceBytes: number } | undefined {
  const target = machine.targets.native ?? machine.targets.portable;
  if (!suitsWinograd(kernel, target)) return undefined;
  const { chains, sizeCount: count, workspaceBytes } = winograd(kernel, machine.targets);
  const tiled = inTurn(chains.map((chain) => chainLaunch(machine, chain)));
  let direct: Launch | undefined;
  const launch: Launch = (addresses, numbers, allocations) => {
    tiled(addresses, numbers, allocations);
    const first = addresses[slotOf(WORKSPACE.buffer)] / 4;
    const { floats } = machine.memory;
    let checked = 0;
    while (checked < count && floats[first + checked] <= LARGEST_SIZE) checked++;
    if (checked === count) return;
    direct ??= launchOf(machine, [contractKernel(orient(kernel, tilingOf(target)), target)]);
    direct(addresses, numbers, allocations);
  };
  return { launch, workspaceBytes };
}
