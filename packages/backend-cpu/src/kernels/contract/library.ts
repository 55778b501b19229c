import type { Functions } from "../../builder/function.ts";
import { withSegments } from "../../builder/segments.ts";
import type { Target } from "../../codegen/target.ts";
import { multiply } from "./micro-kernel.ts";
import { fillOffsets } from "./offsets.ts";
import { pack } from "./pack.ts";
import { tilingOf } from "./tiling.ts";

/** The hot loops of every contraction. They are compiled apart from the kernels, and so only once. */
export function generateLibrary(target: Target): Functions {
  const { lanes, readsLeftInPlace } = tilingOf(target);
  const library = {
    fillOffsets: fillOffsets(lanes),
    packLeft: pack(target, "left"),
    packRight: pack(target, "right"),
    multiply: multiply(target, "packed"),
    multiplyDepthwise: multiply(target, "depthwise"),
    ...(readsLeftInPlace && { multiplyInPlace: multiply(target, "inPlace") }),
  };
  if (!target.wide) return library;
  return Object.fromEntries(Object.entries(library).map(([name, fn]) => [name, withSegments(fn, false)]));
}
