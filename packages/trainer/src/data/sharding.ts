import { DataLoader, type Shard } from "@kindling/data";
import type { Strategy } from "../data-parallel/strategy.ts";
import { release, snapshot } from "../support/tensors.ts";
import type { BatchSource } from "./batch-source.ts";

/** Shards fit together only if every rank cuts them from the same order of the same data. */
export async function alignSources(strategy: Strategy, sources: readonly BatchSource[]): Promise<void> {
  if (!strategy.assertSame) return;
  const outline = sources.map(({ loader, batchSize, wholeLength }) => {
    const count = wholeLength < Infinity ? wholeLength : "uncounted";
    return `${count} batches${loader instanceof DataLoader ? ` of ${batchSize}` : ""}`;
  });
  await strategy.assertSame("the data, which the trainer shards,", "its loaders", outline);
  const seeds = await strategy.broadcast(sources.map(({ seed }) => seed));
  for (const [index, source] of sources.entries()) source.seed = seeds[index];
}

/** How many of `total` ready-made batches `dealBatches` gives a rank. */
export function dealtCount(total: number, { rank, worldSize, even }: Shard): number {
  return Math.ceil(Math.max(0, even ? total : total - rank) / worldSize);
}

/**
 * Deals ready-made batches to the ranks in turn. Each round is read to its end first, so that the source stands at the
 * same place on every rank. For even shards, ranks that the last round leaves out repeat its first batch.
 */
export async function* dealBatches(
  batches: Iterable<unknown> | AsyncIterable<unknown>,
  { rank, worldSize, even }: Shard,
): AsyncGenerator<unknown> {
  if (worldSize === 1) return yield* batches;
  let held: unknown;
  let place = 0;
  const hold = (batch: unknown): void => {
    release(held, "its batch ended");
    // The source may free a batch when it is asked for the next.
    held = snapshot(batch);
  };
  try {
    for await (const batch of batches) {
      if (place === rank || (place === 0 && even)) hold(batch);
      place = (place + 1) % worldSize;
      if (place === 0) yield held;
    }
    if (even ? place > 0 : place > rank) yield held;
  } finally {
    hold(undefined);
  }
}
