import { asLoop, type ContractKernel } from "@kindling/graph";
import type { Launch } from "../../wgsl/shader.ts";
import { loopLaunch } from "../loop/loop.ts";
import { splitReduction } from "../loop/row-layout.ts";
import type { Target } from "../target.ts";
import { type Problem, problemOf } from "./problem.ts";
import { tiledLaunch } from "./tiled.ts";
import { chooseParts, chooseTile } from "./tiles.ts";

export function contractLaunch(kernel: ContractKernel, target: Target): Launch {
  const problem = problemOf(kernel);
  return isDirect(problem) ? loopLaunch(asLoop(kernel), target) : tiledLaunch(problem, chooseTile(problem, target));
}

export function splitContraction(kernel: ContractKernel, target: Target): number {
  const problem = problemOf(kernel);
  return isDirect(problem) ? splitReduction(asLoop(kernel), target) : chooseParts(problem, target);
}

/** Depthwise convolutions, products with a vector and batches of tiny matrices would leave most of a tile empty. */
function isDirect({ rows, columns, cut }: Problem): boolean {
  return Math.min(rows.count, columns.count, cut.total) < 4 || rows.count * columns.count <= 64;
}
