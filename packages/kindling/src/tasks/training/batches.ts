import { DataLoader, fromFunction, LengthGroupedSampler, Random } from "@kindling/data";
import type { Tensor } from "@kindling/tensor";
import type { Example } from "../recipes/recipe.ts";

/** `share` is each example's part of the whole that its batch belongs to: a step, or the validation set. */
export interface Batch {
  readonly fields: object;
  readonly share: Tensor;
}

/**
 * Steps of `stepSize` examples of about one length, in batches of `batchSize`, which divides it. A batch's mean loss
 * times its shares is its part of the step's mean, however unevenly the tokens are spread.
 */
export function trainingBatches(
  examples: readonly Example[],
  stepSize: number,
  batchSize: number,
  seed: number,
): AsyncIterable<Batch> {
  const grouped = new LengthGroupedSampler(
    examples.map(({ size }) => size),
    stepSize,
  );
  const shares = new Float64Array(examples.length);
  const indices = (random: Random): Uint32Array => {
    const order = grouped.indices(random);
    for (let start = 0; start < order.length; start += stepSize) {
      const step = order.subarray(start, start + stepSize);
      const total = step.reduce((sum, index) => sum + examples[index].weight, 0);
      for (const index of step) shares[index] = examples[index].weight / total;
    }
    return order;
  };
  return batchesOf(examples, shares, { batchSize, seed, sampler: { length: examples.length, indices } });
}

/** The same batches each time, in which texts of one length are together unless they are `mixed`. */
export function validationBatches(
  examples: readonly Example[],
  batchSize: number,
  mixed: boolean,
): AsyncIterable<Batch> {
  const ordered = mixed
    ? Array.from(new Random(0).permutation(examples.length), (index) => examples[index])
    : examples.toSorted((a, b) => b.size - a.size);
  const total = examples.reduce((sum, { weight }) => sum + weight, 0);
  return batchesOf(
    ordered,
    ordered.map(({ weight }) => weight / total),
    { batchSize, seed: 0 },
  );
}

function batchesOf(examples: readonly Example[], shares: ArrayLike<number>, options: object): AsyncIterable<Batch> {
  const samples = fromFunction(examples.length, async (index) => ({
    share: shares[index],
    fields: await examples[index].sample(),
  }));
  return new DataLoader(samples, options);
}
