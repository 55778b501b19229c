/** A small seeded generator (xorshift), so that a case is the same on every run. */
export class Random {
  #state = 0x9e3779b9;

  constructor(seed: string) {
    for (const character of seed) this.#state = Math.imul(this.#state ^ character.charCodeAt(0), 0x01000193) || 1;
    for (let i = 0; i < 8; i++) this.bits();
  }

  /** Any i32 but 0. */
  bits(): number {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return this.#state;
  }

  uniform(low = -1, high = 1): number {
    return low + ((this.bits() >>> 0) / 2 ** 32) * (high - low);
  }

  /** Both ends are included. */
  integer(low: number, high: number): number {
    return Math.floor(this.uniform(low, high + 1));
  }

  chance(probability = 0.5): boolean {
    return this.uniform(0, 1) < probability;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.integer(0, choices.length - 1)];
  }

  shuffled<T>(items: readonly T[]): T[] {
    const keyed = items.map((item) => ({ item, key: this.bits() }));
    return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
  }
}
