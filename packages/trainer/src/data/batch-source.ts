import { DataLoader, type Shard } from "@kindling/data";
import { freshSeed, seeded, splitSeedsOf } from "@kindling/data/internal";
import { type Device, getRandomState, type RandomState, setRandomState } from "@kindling/tensor";
import { show } from "@kindling/tensor/internal";
import type { Loader } from "../hooks/data-module.ts";
import type { Saved } from "../hooks/hooks.ts";
import { type BatchLimit, countOf, isFraction } from "../support/amounts.ts";
import { snapshot } from "../support/tensors.ts";
import { dealBatches, dealtCount } from "./sharding.ts";

export interface BatchSourceState {
  /** The loader's number of batches, if it is known. */
  readonly length: number | null;
  readonly batchSize?: number;
  readonly seed: number | null;
  /** The seeds that `randomSplit` chose for a `DataLoader`'s samples. Release 0.1 did not save them. */
  readonly splits?: readonly number[];
  /** How far training moved the random counter after each batch of the epoch, in runs of equal amounts. */
  readonly draws?: [amount: number, batches: number][];
  /** What another loader's `stateDict()` returned. */
  readonly state?: unknown;
}

export interface LoaderPosition {
  readonly random: RandomState;
  readonly loaderState: unknown;
}

interface Pass {
  readonly epoch: number;
  readonly device: Device;
  /** How many batches of the epoch were done before a checkpoint, and the random state before the first. */
  readonly done?: number;
  readonly random?: RandomState | null;
}

/** Any kind of loader, cut to its limit and able to start inside an epoch. */
export class BatchSource {
  readonly loader: Loader<unknown>;
  /** The batches in an epoch; at most that many, or infinite, where the loader has no length. */
  readonly length: number;
  /** The batches of all ranks together, without the limit. */
  readonly wholeLength: number;
  readonly #loaderLength: number;
  readonly #shard: Shard;
  #seed: number | null | undefined;
  #draws: NonNullable<BatchSourceState["draws"]> = [];
  #started = false;

  /** With `even`, every rank gets as many batches. */
  constructor(loader: unknown, limitName: string, limit: BatchLimit, { rank, worldSize }: Shard, even = false) {
    if (!isLoader(loader)) {
      throw new TypeError(`expected a DataLoader, an iterable of batches or a DataModule, not ${show(loader)}`);
    }
    this.loader = loader;
    this.#shard = { rank, worldSize, even };
    this.wholeLength = lengthOf(loader, { rank: 0, worldSize: 1 });
    this.#loaderLength = lengthOf(loader, this.#shard);
    this.length = Math.min(this.#loaderLength, countOf(limitName, limit, this.#loaderLength));
    if (isFraction(limit) && this.length === 0 && this.#loaderLength > 0) {
      throw new RangeError(`${limitName}: ${limit} of ${this.#loaderLength} batches is less than one batch`);
    }
  }

  /** A `DataLoader`'s. Any other loader is sharded by whole batches, which count as 1. */
  get batchSize(): number {
    return this.loader instanceof DataLoader ? this.loader.batchSize : 1;
  }

  /** A `DataLoader`'s own, or the one for those behind another loader. Null for an array, and in a run of release 0.1. */
  get seed(): number | null {
    if (this.loader instanceof DataLoader) return this.loader.seed;
    if (this.#seed === undefined) this.#seed = Array.isArray(this.loader) ? null : freshSeed();
    return this.#seed;
  }

  set seed(seed: number | null) {
    if (!(this.loader instanceof DataLoader)) this.#seed = seed;
    else if (seed !== null) this.loader.seed = seed;
  }

  /** It never reads ahead, since a loader frees a batch when it is asked for the next. */
  async *batches({ epoch, device, done = 0, random }: Pass): AsyncGenerator<unknown> {
    const { loader } = this;
    if (done >= this.length) return;
    const source =
      loader instanceof DataLoader
        ? loader.batches({ epoch, startBatch: done, shard: this.#shard, device })
        : this.#replayed(epoch, hasMethod(loader, "loadStateDict") ? 0 : done, random);
    let index = done;
    for await (const batch of seeded(source, this.seed, epoch)) {
      yield batch;
      if (++index >= this.length) return;
    }
  }

  /** What loading a batch may change. */
  position(): LoaderPosition {
    // First, since a loader that has no seed yet takes one from the random state.
    const { loader, seed: _ } = this;
    return { random: getRandomState(), loaderState: snapshot((loader as Saved).stateDict?.()) };
  }

  stateDict(): BatchSourceState {
    const { loader } = this;
    return {
      length: this.#loaderLength < Infinity ? this.#loaderLength : null,
      batchSize: this.batchSize,
      seed: this.seed,
      splits: [...new Set(splitSeedsOf(loader).map(({ seed }) => seed))],
      draws: this.#draws,
      state: (loader as Saved).stateDict?.(),
    };
  }

  async loadStateDict({ seed, draws = [], state }: BatchSourceState): Promise<void> {
    this.#draws = draws;
    this.seed = seed;
    if (state !== undefined) await (this.loader as Saved).loadStateDict?.(state);
  }

  /** The batches that are skipped draw the random numbers that they drew the first time. */
  async *#replayed(epoch: number, skipped: number, random: Pass["random"]): AsyncGenerator<unknown> {
    const { loader } = this;
    if (this.#started && hasMethod(loader, "next")) {
      throw new TypeError("a generator can be read only once. Pass the function that makes it: () => batches().");
    }
    this.#started = true;
    const resumed = getRandomState();
    if (skipped > 0 && random) setRandomState(random);
    const drawn = skipped > 0 ? this.#draws.flatMap(([amount, batches]) => Array<number>(batches).fill(amount)) : [];
    this.#draws = [];
    let count = 0;
    for await (const batch of dealBatches(typeof loader === "function" ? loader(epoch) : loader, this.#shard)) {
      const before = getRandomState();
      if (count++ >= skipped) yield batch;
      else if (count === skipped) setRandomState(resumed);
      else setRandomState({ ...before, counter: Math.max(0, before.counter + (drawn[count - 1] ?? 0)) });
      const [amount, last] = [getRandomState().counter - before.counter, this.#draws.at(-1)];
      if (last?.[0] === amount) last[1]++;
      else this.#draws.push([amount, 1]);
    }
    if (count < skipped) throw new Error(`cannot resume after batch ${skipped}: the loader gave only ${count}`);
  }
}

export function isLoader(value: unknown): value is Loader<unknown> {
  return typeof value === "function" || hasMethod(value, Symbol.iterator) || hasMethod(value, Symbol.asyncIterator);
}

/** An array is a list of loaders if it holds nothing else. Arrays in it are batches. */
export function listLoaders(loaders: unknown): unknown[] {
  if (loaders === undefined || loaders === null) return [];
  const isListed = (item: unknown): boolean =>
    isLoader(item) && !Array.isArray(item) && !(item instanceof Map) && !ArrayBuffer.isView(item);
  return Array.isArray(loaders) && loaders.every(isListed) ? loaders : [loaders];
}

function lengthOf(loader: Loader<unknown>, shard: Shard): number {
  if (loader instanceof DataLoader) return loader.batchCount(shard) ?? Infinity;
  const length: unknown = typeof loader === "function" ? undefined : Reflect.get(loader, "length");
  return typeof length === "number" ? dealtCount(length, shard) : Infinity;
}

function hasMethod(value: unknown, name: PropertyKey): boolean {
  return typeof value === "object" && value !== null && typeof Reflect.get(value, name) === "function";
}
