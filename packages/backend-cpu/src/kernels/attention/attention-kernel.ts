import type { AttentionKernel, AttentionProblem } from "@kindling/graph";
import type { GeneratedKernel, PartitionedKernel } from "../../codegen/kernel-builder.ts";
import type { Target } from "../../codegen/target.ts";
import { backward } from "./backward.ts";
import { AttentionBuilder } from "./builder.ts";
import { forward } from "./forward.ts";
import { oneQuery } from "./one-query.ts";
import { type AttentionPartition, MAX_FEATURES, partitionAttention } from "./partition.ts";

/**
 * A backward pass takes five products where the composite takes four. That pays once the scores outweigh the operands,
 * and later in WebAssembly, whose products are slower.
 */
export function fusesAttention({ queries, keys, features, hasBackward }: AttentionProblem, target: Target): boolean {
  const shortest = Math.min((target.machineCode ? 2 : 8) * features, 512);
  return features <= MAX_FEATURES && (!hasBackward || Math.min(queries, keys) >= shortest);
}

export function attentionKernels(kernel: AttentionKernel, target: Target): PartitionedKernel<AttentionPartition>[] {
  return partitionAttention(kernel, target).map((partition) => {
    const { loads, stores, band, dropout, batch, queries } = partition;
    const vectors = [loads.key, loads.value].map(({ sizes }) => sizes[sizes.length - 1] / target.lanes);
    const isDecoding = queries.total === 1 && stores.result && !stores.statistics && !dropout && !loads.segments;
    const isLone = isDecoding && vectors.every(Number.isInteger) && (loads.bias?.strides.at(-1) ?? 1) === 1;
    const form = [
      Object.keys(loads),
      Object.keys(stores),
      batch.length,
      Boolean(band),
      loads.bias?.strides.at(-2) === 0,
    ];
    return {
      key: `attention ${form.join(" ")} ${isLone && vectors} ${dropout?.program.key}`,
      target,
      partition,
      generate(): GeneratedKernel<AttentionPartition> {
        const builder = new AttentionBuilder(target, partition);
        if (isLone) oneQuery(builder, vectors);
        else (loads.gradient ? backward : forward)(builder);
        return builder.finish();
      },
    };
  });
}
