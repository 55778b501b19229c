import { type LoopKernel, stagesOf } from "@kindling/graph";
import { withLoweredMath } from "../../wgsl/point.ts";
import type { Launch } from "../../wgsl/shader.ts";
import type { Target } from "../target.ts";
import { mapLaunch } from "./map.ts";
import { reduceLaunch } from "./reduce.ts";

export function loopLaunch(kernel: LoopKernel, target: Target): Launch {
  const lowered = withLoweredMath(kernel);
  return stagesOf(lowered).passes === 0 ? mapLaunch(lowered) : reduceLaunch(lowered, target);
}
