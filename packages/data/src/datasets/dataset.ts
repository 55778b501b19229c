import { wholeNumber } from "../checks.ts";
import type { Random } from "../random.ts";
import { sampleRandom } from "../seeds.ts";

/** Samples by index. */
export interface Dataset<S> {
  readonly length: number;
  /** A loader passes a `random` that depends on its seed, the epoch and the sample alone. */
  get(index: number, random: Random): S | Promise<S>;
}

/** A dataset that can also be read by hand, without a `random`. Each such read is augmented afresh. */
export interface BuiltInDataset<S> extends Dataset<S> {
  get(index: number, random?: Random): S | Promise<S>;
}

export type Indexed<S> = Dataset<S> | readonly S[];

/** Starts a pass over the samples. A loader passes a `random` that depends on its seed and the epoch alone. */
export type IterableFactory<S> = (random: Random) => Iterable<S> | AsyncIterable<S>;

/** Samples that can only be read in order. */
export type IterableDataset<S> = Iterable<S> | AsyncIterable<S> | IterableFactory<S>;

const started = new WeakSet<object>();
const splitSeeds = new WeakMap<object, readonly SplitSeed[]>();

/** A seed that `randomSplit` chose, and that of `manualSeed` at the time. */
export interface SplitSeed {
  readonly seed: number;
  readonly manual: number | undefined;
}

/** The seeds that `randomSplit` chose for the splits behind a dataset or a loader. A checkpoint records them. */
export function splitSeedsOf(source: object): readonly SplitSeed[] {
  return splitSeeds.get(source) ?? [];
}

/** Notes that `derived` holds samples of `sources`, split by `seeds`. */
export function derivedFrom<D extends object>(derived: D, sources: readonly object[], seeds: SplitSeed[] = []): D {
  splitSeeds.set(derived, [...new Set([...sources.flatMap(splitSeedsOf), ...seeds])]);
  return derived;
}

/** A dataset of `length` samples that `get` makes on demand. */
export function fromFunction<const S>(
  length: number,
  get: (index: number, random: Random) => S | Promise<S>,
): BuiltInDataset<S> {
  wholeNumber("a dataset's length", length, 0);
  return {
    length,
    get(index: number, random?: Random): S | Promise<S> {
      wholeNumber("a sample's index", index, 0, length - 1);
      return get(index, random ?? sampleRandom(index));
    },
  };
}

export function isIndexed<S>(source: Indexed<S> | IterableDataset<S>): source is Indexed<S> {
  return Array.isArray(source) || (typeof (source as Dataset<S>)?.get === "function" && "length" in source);
}

export function asDataset<S>(source: Indexed<S>): Dataset<S> {
  if (!isIndexed(source)) throw new TypeError("expected an array, or a dataset with length and get(index)");
  if ("get" in source) return source;
  return fromFunction(source.length, (index) => source[index]);
}

export function asIterableFactory<S>(source: IterableDataset<S>): IterableFactory<S> {
  if (typeof source === "function") return source;
  if (typeof source !== "object" || !source || !(Symbol.iterator in source || Symbol.asyncIterator in source)) {
    const hint = (source as unknown) instanceof Promise ? ", not a promise. Await it first." : "";
    throw new TypeError(`expected an array, a dataset with length and get(index), an iterable or a function${hint}`);
  }
  const isSingleUse = ["next", "getReader", "pipe"].some((method) => method in source);
  return (): Iterable<S> | AsyncIterable<S> => {
    if (started.has(source)) {
      throw new Error("an iterator gives its samples only once. For several passes, give a function that makes one.");
    }
    if (isSingleUse) started.add(source);
    return source;
  };
}
