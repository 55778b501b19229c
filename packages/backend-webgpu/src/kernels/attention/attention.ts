import type { AttentionKernel, AttentionProblem } from "@kindling/graph";
import type { Launch } from "../../wgsl/shader.ts";
import type { Target } from "../target.ts";
import { backwardLaunch } from "./backward.ts";
import { forwardLaunch } from "./forward.ts";

/** A thread keeps its part of each result in registers. */
const MAX_FEATURES = 256;
/** Fewer would leave most of a tile, and of the device, idle. Their scores take little memory. */
const MIN_QUERIES = 16;
/** Up to here the scores take no more memory than a layer's other values. */
const SHORT = { keys: 512, scores: 2 ** 25 };
/** Query, key, value, gradient and statistics. */
const BACKWARD_LOADS = 5;

/**
 * A backward pass takes seven products where the composite takes four, and none is in float16. So a short context is
 * fused only where there is no such pass, or a band lets it skip tiles.
 */
export function fusesAttention(problem: AttentionProblem, { maxBuffers }: Target): boolean {
  const { batch, queries, keys, features, masks, hasBand, hasBackward, float16 } = problem;
  if (features > MAX_FEATURES || queries < MIN_QUERIES) return false;
  if (hasBackward && BACKWARD_LOADS + masks + 1 > maxBuffers) return false;
  const isShort = Math.min(queries, keys) <= SHORT.keys && batch * queries * keys <= SHORT.scores;
  return !isShort || (!float16 && (hasBand || !hasBackward));
}

/** No two workgroups add to one place, so the gradients of queries and those of keys and values take a pass each. */
export function attentionLaunches(kernel: AttentionKernel, target: Target): Launch[] {
  const { loads, stores } = kernel;
  if (!loads.gradient) return [forwardLaunch(kernel, target)];
  const { ofQuery, ofKey, ofValue } = stores;
  const fitTogether = Object.keys(loads).length + 2 <= target.maxBuffers && Number(loads.key.sizes.at(-1)) <= 128;
  const passes = [{ ofQuery }, ...(fitTogether ? [{ ofKey, ofValue }] : [{ ofKey }, { ofValue }])];
  return passes.flatMap((own) =>
    Object.values(own).some(Boolean) ? backwardLaunch({ ...kernel, stores: own }, target) : [],
  );
}
