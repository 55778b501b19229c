import { type ContractKernel, type Kernel, type LoopKernel, type RepeatKernel, sizeOf, stepOf } from "@kindling/graph";
import { range } from "../integers.ts";
import { withLoweredMath } from "../wgsl/point.ts";
import type { Launch } from "../wgsl/shader.ts";
import { attentionLaunches } from "./attention/attention.ts";
import { contractLaunch, splitContraction } from "./contract/contract.ts";
import { customLaunch } from "./custom.ts";
import { scanLaunches } from "./line/scan.ts";
import { scatterLaunches } from "./line/scatter.ts";
import { sortLaunches } from "./line/sort.ts";
import { loopLaunch } from "./loop/loop.ts";
import { memberLaunch } from "./loop/map.ts";
import { splitReduction } from "./loop/row-layout.ts";
import type { ReserveScratch, Target } from "./target.ts";

/** The launches that carry out a kernel, in order. */
export function launchesOf(kernel: Kernel, target: Target, reserve: ReserveScratch): Launch[] {
  switch (kernel.kind) {
    case "loop":
      return [loopLaunch(kernel, target)];
    case "group":
      return kernel.members.map((member) => memberLaunch(withLoweredMath(member)));
    case "contract":
      return [contractLaunch(kernel, target)];
    case "repeat":
      return repeatLaunches(kernel, target);
    case "scan":
      return scanLaunches(kernel, reserve);
    case "sort":
      return sortLaunches(kernel, reserve);
    case "scatter":
      return scatterLaunches(kernel, target, reserve);
    case "attention":
      return attentionLaunches(kernel, target);
    case "custom":
      return [customLaunch(kernel)];
  }
}

/** Steps that are four apart are aligned alike, so their launches differ only in where they start. */
function repeatLaunches(kernel: RepeatKernel, target: Target): Launch[] {
  const [count] = kernel.members[0].sizes;
  const firsts = range(Math.min(count, 4)).map((step) => {
    const { kernels, numbers } = stepOf(kernel, step);
    return { moves: numbers, launches: [contractLaunch(kernels[0], target), loopLaunch(kernels[1], target)] };
  });
  return range(count).flatMap((step) => {
    const { moves, launches } = firsts[step % 4];
    return launches.map((launch) => {
      const params = [...launch.params];
      const numbers = launch.numbers.flatMap(({ param, number }) => {
        const { from, stride } = moves[number];
        params[param] += (step - (step % 4)) * stride;
        return from === undefined ? [] : { param, number: from };
      });
      return { ...launch, params, numbers };
    });
  });
}

/** A trip to memory takes about as long as this many multiplications. */
const ELEMENT_WORK = 32;

/** Roughly what each launch of a kernel costs, in multiplications. */
export function workOf(kernel: Kernel): number {
  switch (kernel.kind) {
    case "contract":
      return sizeOf(kernel.sizes);
    case "group":
      return kernel.members.reduce((sum, member) => sum + workOf(member), 0);
    case "repeat":
      return sizeOf(kernel.members[0].sizes.slice(1));
    case "custom":
      return ELEMENT_WORK * [kernel.output, ...kernel.inputs].reduce((sum, { shape }) => sum + sizeOf(shape), 0);
    case "attention":
      return 4 * sizeOf(kernel.loads.query.sizes) * sizeOf(kernel.loads.key.sizes.slice(-2, -1));
    default:
      return ELEMENT_WORK * sizeOf(kernel.sizes);
  }
}

export function partsFor(kernel: LoopKernel | ContractKernel, target: Target): number {
  return kernel.kind === "loop" ? splitReduction(kernel, target) : splitContraction(kernel, target);
}
