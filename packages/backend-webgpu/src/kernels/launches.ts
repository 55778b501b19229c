import type { ContractKernel, Kernel, LoopKernel } from "@kindling/graph";
import { withLoweredMath } from "../wgsl/point.ts";
import type { Launch } from "../wgsl/shader.ts";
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
    case "scan":
      return scanLaunches(kernel, reserve);
    case "sort":
      return sortLaunches(kernel, reserve);
    case "scatter":
      return scatterLaunches(kernel, target, reserve);
    case "custom":
      return [customLaunch(kernel)];
  }
}

export function partsFor(kernel: LoopKernel | ContractKernel, target: Target): number {
  return kernel.kind === "loop" ? splitReduction(kernel, target) : splitContraction(kernel, target);
}
