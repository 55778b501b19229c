import { checkOptions, fixOptions, is } from "@kindling/tensor/internal";
import { wholeNumber } from "../checks.ts";
import type { Random } from "../random.ts";

/** Chooses the samples of an epoch, and their order. */
export interface Sampler {
  readonly length: number;
  /** `length` indices into the dataset. To be reproducible, it draws only from `random`. */
  indices(random: Random): ArrayLike<number>;
}

export interface WeightedRandomSamplerOptions {
  /** How many an epoch draws; by default as many as there are weights. */
  readonly numSamples?: number;
  /** Whether a sample can be drawn again; true by default. */
  readonly replacement?: boolean;
}

/** Draws each sample with a probability in proportion to its weight. */
export class WeightedRandomSampler implements Sampler {
  readonly length: number;
  readonly #weights: Float64Array;
  readonly #replacement: boolean;

  constructor(weights: ArrayLike<number>, options: WeightedRandomSamplerOptions = {}) {
    if (typeof weights?.length !== "number") {
      throw new TypeError(
        "WeightedRandomSampler: weights must be a list of numbers. For a tensor, pass `await it.data()`.",
      );
    }
    const rules = { numSamples: is.whole(1).default(weights.length), replacement: is.boolean.default(true) };
    const { numSamples, replacement } = checkOptions(["WeightedRandomSampler", this], options, rules);
    fixOptions(this, { weights });
    this.#weights = Float64Array.from(weights);
    this.#replacement = replacement;
    const bad = this.#weights.findIndex((weight) => !(weight >= 0 && Number.isFinite(weight)));
    if (bad >= 0) throw new RangeError(`weights must be finite and not negative, but weight ${bad} is ${weights[bad]}`);
    const drawable = this.#weights.filter((weight) => weight > 0).length;
    if (drawable === 0) throw new RangeError("at least one weight must be above zero");
    this.length = replacement ? numSamples : wholeNumber("without replacement, numSamples", numSamples, 1, drawable);
  }

  indices(random: Random): Uint32Array {
    return this.#replacement ? this.#drawIndependently(random) : this.#race(random);
  }

  #drawIndependently(random: Random): Uint32Array {
    const largest = this.#weights.reduce((a, b) => Math.max(a, b));
    let total = 0;
    const cumulative = this.#weights.map((weight) => {
      total += weight / largest;
      return total;
    });
    return Uint32Array.from({ length: this.length }, () => firstAbove(cumulative, random.float() * total));
  }

  /** Each sample arrives after an exponential wait at the rate of its weight, and the first to arrive are drawn. */
  #race(random: Random): Uint32Array {
    const weights = this.#weights;
    const logWaits = weights.map((weight) => Math.log(-Math.log(random.float())) - Math.log(weight));
    return Uint32Array.from(weights.keys())
      .filter((index) => weights[index] > 0)
      .sort((a, b) => logWaits[a] - logWaits[b])
      .subarray(0, this.length);
  }
}

function firstAbove(ascending: Float64Array, value: number): number {
  let [low, high] = [0, ascending.length - 1];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (ascending[middle] > value) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** How many batches are sorted together. More would save little padding, and make epochs more alike. */
const BATCHES_PER_POOL = 50;

/**
 * Shuffles, but gives each run of `batchSize` samples about the same length, so that batches need little padding. The
 * longest batch comes first, where a lack of memory shows at once. With several ranks, give their total batch size.
 */
export class LengthGroupedSampler implements Sampler {
  readonly length: number;
  readonly #lengths: Float64Array;
  readonly #batchSize: number;

  constructor(lengths: ArrayLike<number>, batchSize: number) {
    this.#lengths = Float64Array.from(lengths, (length, i) => wholeNumber(`the length of sample ${i}`, length, 0));
    this.#batchSize = wholeNumber("LengthGroupedSampler: batchSize", batchSize, 1);
    this.length = lengths.length;
    fixOptions(this, { lengths, batchSize });
  }

  indices(random: Random): Uint32Array {
    const [lengths, size] = [this.#lengths, this.#batchSize];
    const pooled = random.permutation(this.length);
    const batches = random.permutation(Math.floor(this.length / size));
    // A short last batch stays last and is not sorted, or `dropLast` would always drop the shortest samples.
    // Only the longest sample is taken out of it.
    const full = pooled.subarray(0, batches.length * size);
    const top = pooled.reduce((best, sample, place) => (lengths[sample] > lengths[pooled[best]] ? place : best), 0);
    if (top >= full.length) [pooled[0], pooled[top]] = [pooled[top], pooled[0]];
    for (let start = 0; start < full.length; start += BATCHES_PER_POOL * size) {
      full.subarray(start, start + BATCHES_PER_POOL * size).sort((a, b) => lengths[b] - lengths[a]);
    }
    const longestOf = (place: number): number => lengths[full[batches[place] * size]];
    const longest = batches.reduce((best, _, place) => (longestOf(place) > longestOf(best) ? place : best), 0);
    [batches[0], batches[longest]] = [batches[longest], batches[0]];
    const order = pooled.slice();
    for (const [place, batch] of batches.entries())
      order.set(full.subarray(batch * size, (batch + 1) * size), place * size);
    return order;
  }
}
