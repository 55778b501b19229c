import { buffersOf, type ContractKernel, type Kernel, oncePerKernel } from "@kindling/graph";
import { hasGather } from "../codegen/body-pattern.ts";
import type { PartitionedKernel } from "../codegen/kernel-builder.ts";
import { partitionKernel } from "../kernels/partition-kernel.ts";
import { specialised } from "../kernels/specialised.ts";
import { customLaunch } from "./custom-launch.ts";
import { launchOf } from "./kernel-launch.ts";
import type { Launch, Machine } from "./machine.ts";
import { type PackedProduct, packedProduct } from "./packed-weights.ts";

/** What all calls of a kernel share. */
export interface PreparedKernel {
  readonly launch: Launch;
  readonly workspaceBytes: number;
  readonly writes: readonly number[];
  /** For a product, its forms on packed weights, by the buffer that those are in. */
  packedFor(buffer: number): PackedProduct | null;
}

/** Gives the function that prepares kernels for a machine, each once. It is told the size of each of a call's buffers. */
export function kernelPreparer(
  machine: Machine,
): (kernel: Kernel, bytesOf: (buffer: number) => number) => PreparedKernel {
  const plain = oncePerKernel((kernel) => prepare(machine, kernel));
  const bounded = oncePerKernel((kernel) => prepare(machine, Object.assign({ gathersInside: true }, kernel)));
  return (kernel, bytesOf) => {
    const gathers = kernel.kind === "loop" && hasGather(kernel.program);
    return (gathers && machine.native?.gathersInside(kernel, bytesOf) ? bounded : plain)(kernel);
  };
}

function prepare(machine: Machine, kernel: Kernel): PreparedKernel {
  const { targets } = machine;
  let workspaceBytes = 0;
  const launchPieces = (pieces: readonly PartitionedKernel[]): Launch => {
    workspaceBytes = pieces.reduce((most, { partition }) => Math.max(most, partition.workspaceBytes ?? 0), 0);
    return launchOf(machine, pieces);
  };
  const launchKernel = (): Launch => {
    if (kernel.kind === "group") return launchPieces(kernel.members.flatMap((each) => partitionKernel(each, targets)));
    if (kernel.kind === "repeat")
      return (specialised as NonNullable<typeof specialised>).repeatLaunch(kernel, targets, launchPieces);
    if (kernel.kind === "custom") {
      const generated = specialised?.routineKernel(kernel, targets.native ?? targets.portable);
      return generated ? launchPieces([generated]) : customLaunch(machine, kernel);
    }
    const tiled = kernel.kind === "contract" && specialised?.winogradLaunch(machine, kernel);
    if (!tiled) return launchPieces(partitionKernel(kernel, targets));
    workspaceBytes = tiled.workspaceBytes;
    return tiled.launch;
  };
  const launch = launchKernel();
  const packed: (PackedProduct | null)[] = [];
  const packedFor = (buffer: number): PackedProduct | null => {
    if (packed[buffer] === undefined) packed[buffer] = packedProduct(machine, kernel as ContractKernel, buffer);
    return packed[buffer];
  };
  return { launch, workspaceBytes, writes: buffersOf(kernel).writes, packedFor };
}
