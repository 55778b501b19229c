import { checkOptions, is } from "@kindling/tensor/internal";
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
    const rules = { numSamples: is.whole(1).default(weights.length), replacement: is.boolean.default(true) };
    const { numSamples, replacement } = checkOptions("WeightedRandomSampler", options, rules);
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
