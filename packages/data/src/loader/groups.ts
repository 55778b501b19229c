import { wholeNumber } from "../checks.ts";
import type { Dataset } from "../datasets/dataset.ts";
import type { Random } from "../random.ts";
import { readSample } from "../seeds.ts";
import { type Batching, positionOf, sampleCount, shareOf } from "./shard.ts";

/** The samples of one epoch. */
export interface Order {
  readonly length: number;
  indexAt(position: number): number;
  randomAt(position: number): Random;
}

/** The samples of each batch from `startBatch` on. Earlier ones are not read. */
export async function* indexedGroups<S>(
  dataset: Dataset<S>,
  order: Order,
  batching: Batching,
  startBatch: number,
): AsyncGenerator<S[]> {
  const { batchSize, shard } = batching;
  const count = sampleCount(order.length, batching);
  for (let start = startBatch * batchSize; start < count; start += batchSize) {
    const samples: (S | Promise<S>)[] = [];
    try {
      for (let n = start; n < Math.min(start + batchSize, count); n++) {
        const position = positionOf(n, order.length, shard);
        const index = wholeNumber("a sampler's index", order.indexAt(position), 0, dataset.length - 1);
        samples.push(readSample(dataset, index, order.randomAt(position)));
      }
    } catch (error) {
      await Promise.allSettled(samples);
      throw error;
    }
    yield samples.some((sample) => sample instanceof Promise) ? await Promise.all(samples) : (samples as S[]);
  }
}

/** The samples of each batch from `startBatch` on. Earlier ones are read and dropped. */
export async function* streamGroups<S>(
  stream: Iterable<S> | AsyncIterable<S>,
  batching: Batching,
  startBatch: number,
): AsyncGenerator<S[]> {
  let toSkip = startBatch * batching.batchSize;
  const group: S[] = [];
  for await (const sample of shareOf(stream, batching)) {
    if (toSkip > 0) toSkip--;
    else if (group.push(sample) === batching.batchSize) yield group.splice(0);
  }
  if (group.length > 0 && !batching.dropLast) yield group;
}
