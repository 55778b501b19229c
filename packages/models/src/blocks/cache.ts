import { KVCache } from "@kindling/nn";
import type { Tensor } from "@kindling/tensor";

/** What the layers of a model remember from one generated token to the next. */
export class GenerationCache {
  /** The most positions that it can hold. An `attentionMask` that comes with it has this many columns. */
  readonly maxLength: number;
  readonly #caches = new Map<unknown, KVCache>();
  readonly #kept = new Map<unknown, Tensor[]>();

  constructor(maxLength: number) {
    this.maxLength = maxLength;
  }

  /** Whether no layer has asked for its cache. */
  get isUnused(): boolean {
    return this.#caches.size === 0;
  }

  /** The cache of one attention layer, which passes itself. */
  of(layer: object): KVCache {
    const cache = this.#caches.get(layer) ?? new KVCache(this.maxLength);
    this.#caches.set(layer, cache);
    return cache;
  }

  /** What `compute` gave for the first token, such as the keys and values of an encoder's output. */
  once(layer: object, compute: () => Tensor[]): Tensor[] {
    const tensors = this.#kept.get(layer) ?? compute().map((tensor) => tensor.keep());
    this.#kept.set(layer, tensors);
    return tensors;
  }

  dispose(): void {
    for (const held of [...this.#caches.values(), ...[...this.#kept.values()].flat()]) held.dispose();
  }
}
