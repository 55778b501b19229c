import type { AttentionKernel, Matrices } from "@kindling/graph";
import type { Launch } from "../../wgsl/shader.ts";
import type { Target } from "../target.ts";
import { forEachTile, LOWEST } from "./tiles.ts";
import { FOUR, Workgroup } from "./workgroup.ts";

/** An online softmax: each query's sums are relative to its largest logit so far, and shrink when that grows. */
export function forwardLaunch(kernel: AttentionKernel, target: Target): Launch {
  const group = new Workgroup(kernel, target, false);
  const { shader } = group;
  const { value } = kernel.loads;
  // These have an element for each of a thread's four queries. Its totals are only of its own columns.
  const [largest, totals] = [shader.var("largest", LOWEST), shader.var("totals", "vec4f()")];
  const sums = group.zeros(value);
  const scaleSums = (factors: string): void => {
    for (const block of sums) shader.line(...FOUR.map((r) => `${block[r]} *= ${factors}[${r}];`));
  };

  forEachTile(group, (tile) => {
    const own = tile.logits.map((row) => `max(max(${row}.x, ${row}.y), max(${row}.z, ${row}.w))`);
    const next = group.acrossRow(`max(${largest}, vec4(${own}))`, (a, b) => `max(${a}, ${b})`);
    const decay = shader.let("decay", `relativeWeights(${largest}, ${next})`);
    const weights = FOUR.map((r) => shader.let("weights", tile.weights(r, `vec4(${next}[${r}])`)));
    shader.line(`${totals} = fma(${totals}, ${decay}, vec4(${weights.map((row) => `dot(${row}, vec4(1.0))`)}));`);
    shader.line(`${largest} = ${next};`);
    scaleSums(decay);
    const kept = weights.map((row, r) => row + tile.dropout(r));
    group.mix(sums, kept, value, tile.first);
  });

  const total = group.acrossRow(totals, (a, b) => `${a} + ${b}`);
  // A query that saw no key has sums of 0.
  const inverse = shader.let("inverse", `1.0 / select(${total}, vec4(1.0), ${total} == vec4f())`);
  scaleSums(inverse);
  const { result, statistics } = kernel.stores;
  group.store(result as Matrices, sums);
  if (statistics) {
    shader.when([`${group.column} == 0u`], () => {
      for (const [row, values] of [largest, inverse].entries()) {
        group.storeFour(statistics, `${row}u`, `${group.first} + ${group.row} * 4u`, values);
      }
    });
  }
  return group.finish();
}
