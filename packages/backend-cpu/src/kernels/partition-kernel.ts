import {
  asLoop,
  type ContractKernel,
  type CustomKernel,
  type GroupKernel,
  type Kernel,
  type LoopKernel,
  type RepeatKernel,
} from "@kindling/graph";
import type { PartitionedKernel } from "../codegen/kernel-builder.ts";
import { product } from "../codegen/sizes.ts";
import type { Target } from "../codegen/target.ts";
import { contractKernel } from "./contract/contract-kernel.ts";
import { alignOperands, roundInPlaceOperand } from "./contract/copy-operand.ts";
import { type Orientation, orient } from "./contract/orientation.ts";
import { isMatrixProduct, splitContraction } from "./contract/partition.ts";
import { asSkinny, skinnyKernel } from "./contract/skinny.ts";
import { tilingOf } from "./contract/tiling.ts";
import { scanKernel } from "./line/scan.ts";
import { scatterKernel } from "./line/scatter.ts";
import { sortKernel } from "./line/sort.ts";
import { loopKernel } from "./loop/loop-kernel.ts";
import { chooseLaneAxis, splitLoop, suitsMachineCode } from "./loop/partition.ts";
import { specialised } from "./specialised.ts";

/** Code counts bytes along an axis in 32 bits. Only a broadcast axis can be longer than this. */
const MAX_EXTENT = 2 ** 30 - 16;

/** WebAssembly, which runs every kernel, and machine code if there is any. */
export interface Targets {
  readonly portable: Target;
  readonly native?: Target;
}

/** What to run for a kernel, in order. Neighbours in the list that share code do not depend on each other. */
export function partitionKernel(
  kernel: Exclude<Kernel, CustomKernel | GroupKernel | RepeatKernel>,
  targets: Targets,
): PartitionedKernel[] {
  const target = targets.portable;
  if (kernel.kind === "attention") {
    if (!specialised) throw new Error("the CPU was given a kernel that it does not fuse");
    return specialised.attentionKernels(kernel, targets.native ?? target);
  }
  const longest = Math.max(...kernel.sizes);
  if (longest > MAX_EXTENT)
    throw new RangeError(`an axis of ${longest} is longer than the CPU's limit of ${MAX_EXTENT}`);
  switch (kernel.kind) {
    case "loop":
      return [loopOn(targets, kernel)];
    case "contract":
      return partitionContraction(kernel, targets);
    case "scan":
      return [scanKernel(kernel, target)];
    case "sort":
      return [sortKernel(kernel, target)];
    case "scatter":
      return [scatterKernel(kernel, target)];
  }
}

/** Depends on shapes and the tier alone, since it changes the order of a sum. */
export function split(kernel: LoopKernel | ContractKernel, { portable, native }: Targets): number {
  if (kernel.kind === "loop") return splitLoop(kernel);
  const target = native ?? portable;
  if (specialised?.suitsWinograd(kernel, target) || asSkinny(kernel, target)) return 1;
  return usesGemm(kernel)
    ? splitContraction(kernel, specialised?.asGrouped(kernel, target.lanes))
    : splitLoop(asLoop(kernel));
}

/** Whether it runs as one product that packs its operands, with nothing before it. */
export function packsOperands(kernel: ContractKernel, target: Target): boolean {
  if (specialised?.suitsWinograd(kernel, target)) return false;
  return usesGemm(kernel) && !kernel.bfloat16 && !asSkinny(kernel, target) && !orientOn(target, kernel).fold;
}

function orientOn(target: Target, kernel: ContractKernel): Orientation {
  const tiling = tilingOf(target);
  return orient(kernel, tiling, specialised?.asGrouped(kernel, target.lanes), specialised?.foldings(kernel, tiling));
}

function loopOn({ portable, native }: Targets, kernel: LoopKernel): PartitionedKernel {
  const lane = chooseLaneAxis(kernel);
  return loopKernel(kernel, lane, native && suitsMachineCode(kernel, lane) ? native : portable);
}

function partitionContraction(kernel: ContractKernel, targets: Targets): PartitionedKernel[] {
  const target = targets.native ?? targets.portable;
  const skinny = asSkinny(kernel, target);
  if (skinny) return [skinnyKernel(skinny, target)];
  const isGemm = usesGemm(kernel);
  const { copy, contraction = kernel } = (isGemm ? roundInPlaceOperand : alignOperands)(kernel) ?? {};
  const main = isGemm
    ? contractKernel(orientOn(target, contraction), target, specialised)
    : loopOn(targets, asLoop(contraction));
  if (!copy) return [main];
  const first = loopOn(targets, copy);
  return [{ ...first, partition: { ...first.partition, workspaceBytes: 4 * product(copy.sizes) } }, main];
}

function usesGemm(kernel: ContractKernel): boolean {
  return isMatrixProduct(kernel) && product(kernel.sizes.filter((_, axis) => kernel.reduced[axis])) <= MAX_EXTENT;
}
