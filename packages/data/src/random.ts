import { GOLDEN_RATIO, scrambleNumber } from "@kindling/tensor/internal";

/** Random numbers that follow from a seed and the path of `fork`s, and from nothing else. */
export class Random {
  #low: number;
  #high: number;
  #draws = 0;

  constructor(seed: number) {
    if (!Number.isSafeInteger(seed)) throw new RangeError(`a seed must be a whole number, not ${seed}`);
    this.#low = scrambleNumber(seed ^ 0x243f6a88);
    this.#high = scrambleNumber(Math.floor(seed / 2 ** 32) ^ this.#low ^ 0x13198a2e);
  }

  /** An independent stream for a whole number below 2^32. It does not depend on what was drawn from this one. */
  fork(key: number): Random {
    const child = new Random(0);
    child.#low = scrambleNumber(this.#low + scrambleNumber(this.#high ^ key));
    child.#high = scrambleNumber(this.#high + GOLDEN_RATIO + child.#low);
    return child;
  }

  /** A number in [0, 1), with 53 random bits. */
  float(): number {
    return ((this.#bits() >>> 5) * 2 ** 26 + (this.#bits() >>> 6)) / 2 ** 53;
  }

  /** A whole number in [0, `bound`). */
  int(bound: number): number {
    return Math.floor(this.float() * bound);
  }

  /** The whole numbers below `length`, in random order. */
  permutation(length: number): Uint32Array {
    const order = new Uint32Array(length);
    for (let i = 0; i < length; i++) {
      const j = this.int(i + 1);
      order[i] = order[j];
      order[j] = i;
    }
    return order;
  }

  #bits(): number {
    return scrambleNumber(scrambleNumber(Math.imul(this.#draws++, GOLDEN_RATIO) + this.#low) ^ this.#high);
  }
}
