import type { FunctionBuilder, Functions } from "../../builder/function.ts";
import { withSegments } from "../../builder/segments.ts";
import type { Target } from "../../codegen/target.ts";
import { multiply } from "./micro-kernel.ts";
import { fillOffsets } from "./offsets.ts";
import { pack } from "./pack.ts";
import { tilingOf } from "./tiling.ts";

/** The hot loops of every contraction. They are compiled apart from the kernels, and so only once. */
const LIBRARY: Readonly<Record<string, (target: Target) => FunctionBuilder>> = {
  fillOffsets: ({ lanes }) => fillOffsets(lanes),
  packLeft: (target) => pack(target, "left"),
  packRight: (target) => pack(target, "right"),
  multiply: (target) => multiply(target, "packed"),
  multiplyDepthwise: (target) => multiply(target, "depthwise"),
  multiplyInPlace: (target) => multiply(target, "inPlace"),
};

export function libraryFunction(name: string, target: Target): FunctionBuilder {
  const fn = LIBRARY[name](target);
  return target.wide ? withSegments(fn, false) : fn;
}

/** All that a target's kernels can call. */
export function generateLibrary(target: Target): Functions {
  const names = Object.keys(LIBRARY).filter((name) => name !== "multiplyInPlace" || tilingOf(target).readsLeftInPlace);
  return Object.fromEntries(names.map((name) => [name, libraryFunction(name, target)]));
}
