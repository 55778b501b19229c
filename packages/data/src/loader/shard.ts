import { wholeNumber } from "../checks.ts";

/** One process's share of an epoch: every `worldSize`-th sample, from the `rank`-th on. */
export interface Shard {
  readonly rank: number;
  readonly worldSize: number;
  /**
   * Gives all ranks the same number of samples, as training needs, by repeating fewer than `worldSize` of them.
   * Without it no sample is repeated, as evaluation needs, and a rank may get one fewer.
   */
  readonly even?: boolean;
}

export interface Batching {
  readonly batchSize: number;
  readonly dropLast: boolean;
  readonly shard: Shard;
}

export const WHOLE: Shard = { rank: 0, worldSize: 1 };

export function checkShard(shard: Shard): Shard {
  wholeNumber("rank", shard.rank, 0, wholeNumber("worldSize", shard.worldSize, 1) - 1);
  return shard;
}

/** How many of an epoch's `total` samples are in this rank's batches. */
export function sampleCount(total: number, { batchSize, dropLast, shard }: Batching): number {
  const { rank, worldSize, even } = shard;
  const evenShare = (dropLast ? Math.floor : Math.ceil)(total / worldSize);
  const share = even ? evenShare : Math.floor((total + worldSize - 1 - rank) / worldSize);
  return dropLast ? share - (share % batchSize) : share;
}

/** Where this rank's `n`-th sample is in the epoch. A short last round is shared among all ranks. */
export function positionOf(n: number, total: number, { rank, worldSize }: Shard): number {
  const roundStart = n * worldSize;
  return roundStart + (rank % Math.min(worldSize, total - roundStart));
}

/** The same share, of a stream whose length is not known. */
export async function* shareOf<S>(samples: Iterable<S> | AsyncIterable<S>, batching: Batching): AsyncGenerator<S> {
  const { rank, worldSize, even } = batching.shard;
  const round: S[] = [];
  for await (const sample of samples) if (round.push(sample) === worldSize) yield round.splice(0)[rank];
  const takesFromShortRound = even ? round.length > 0 && !batching.dropLast : rank < round.length;
  if (takesFromShortRound) yield round[rank % round.length];
}
