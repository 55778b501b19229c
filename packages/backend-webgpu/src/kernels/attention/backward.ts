import type { AttentionKernel, AttentionLoads } from "@kindling/graph";
import type { Launch } from "../../wgsl/shader.ts";
import type { Target } from "../target.ts";
import { forEachTile } from "./tiles.ts";
import { FOUR, Workgroup } from "./workgroup.ts";

/** The gradients of queries, or else those of keys, values or both. It computes the weights again, tile by tile. */
export function backwardLaunch(kernel: AttentionKernel, target: Target): Launch {
  const { query, key, value, gradient, statistics } = kernel.loads as Required<AttentionLoads>;
  const { ofQuery, ofKey, ofValue } = kernel.stores;
  const group = new Workgroup(kernel, target, !ofQuery);
  const { shader } = group;
  const scale = shader.let("scale", `bitcast<f32>(${shader.number(kernel.scale)})`);
  // A score is symmetric in its query and its key, so both get their gradients in the same way.
  const ofOwn = ofQuery ?? ofKey;
  const [ownSums, valueSums] = [ofOwn, ofValue].map((matrices) => (matrices ? group.zeros(matrices) : []));

  forEachTile(group, (tile) => {
    const statistic = (r: number, row: number): string => tile.ofQueries(r, statistics, row);
    const weights = FOUR.map((r) => shader.let("weights", `${tile.weights(r, statistic(r, 0))} * ${statistic(r, 1)}`));
    const dropout = FOUR.map((r) => tile.dropout(r));
    const kept = weights.map((row, r) => row + dropout[r]);
    if (ofValue) group.mix(valueSums, kept, gradient, tile.first);
    if (!ofOwn) return;
    const ofWeights = ofQuery ? group.dots(gradient, value, tile.first) : group.dots(value, gradient, tile.first);
    const ofScores = FOUR.map((r) =>
      shader.let("slopes", `${weights[r]} * ${scale} * (${ofWeights[r]}${dropout[r]} - ${statistic(r, 2)})`),
    );
    group.mix(ownSums, ofScores, ofQuery ? key : query, tile.first);
  });
  if (ofOwn) group.store(ofOwn, ownSums);
  if (ofValue) group.store(ofValue, valueSums);
  return group.finish();
}
