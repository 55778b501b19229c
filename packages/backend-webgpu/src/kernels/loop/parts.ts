import { type Space, sizeOf } from "@kindling/graph";
import type { Shader } from "../../wgsl/shader.ts";

/** How a kernel's reduced points, counted in order, are cut into parts. */
export interface Cut {
  readonly parts: number;
  readonly total: number;
  /** The points in each part but the last. */
  readonly length: number;
}

export function cutOf({ sizes, reduced, parts }: Space): Cut {
  const reducedSizes = sizes.filter((_, axis) => reduced[axis]);
  const total = sizeOf(reducedSizes);
  return { parts: parts?.count ?? 1, total, length: parts ? parts.length * sizeOf(reducedSizes.slice(1)) : total };
}

/** The reduced points of one part. */
export function partBounds(shader: Shader, { total, length }: Cut, part: string): { begin: string; end: string } {
  const step = shader.param(length);
  const begin = shader.let("begin", `${part} * ${step}`);
  return { begin, end: shader.let("end", `min(${begin} + ${step}, ${shader.param(total)})`) };
}

/** The most parts that a kernel can have. */
export function maxParts({ sizes, reduced }: Space): number {
  return sizes[reduced.indexOf(true)] ?? 1;
}
