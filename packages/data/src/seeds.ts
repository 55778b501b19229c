// Where randomness comes from when no seed is given. Each user gets a stream of its own, and a run can be repeated.
import { getRandomState } from "@kindling/tensor";
import { takeStream } from "@kindling/tensor/internal";
import { Random } from "./random.ts";

/** The `n`th of the seeds that follow from `seed`, which is itself the first. */
export function nthSeed(seed: number, n: number): number {
  return n === 0
    ? seed
    : new Random(seed)
        .fork(-1)
        .fork(n)
        .int(2 ** 48);
}

/** The next seed that follows from the global one. Taking it changes no random tensor. */
export function freshSeed(): number {
  return nthSeed(getRandomState().seed, takeStream());
}

/** One epoch of a trainer's source of batches, such as a function that builds a loader. */
class SourceEpoch {
  readonly #seed: number;
  readonly #epoch: number;
  readonly #passes = new Map<object | null, number>();

  constructor(seed: number, epoch: number) {
    this.#seed = seed;
    this.#epoch = epoch;
  }

  /** Follows from the source and the epoch alone, so it is the same whether or not earlier epochs ran. */
  random(loader: object, seed: number | undefined, epoch = this.#epoch): Random {
    const key = seed === undefined ? null : loader;
    const earlier = this.#passes.get(key) ?? 0;
    this.#passes.set(key, earlier + 1);
    return new Random(nthSeed(seed ?? this.#seed, earlier)).fork(epoch);
  }
}

/** A checkpoint of a run that began with release 0.1 holds no seed for its source. That run used the global one. */
export const UNSEEDED = null;

const beingRead: (SourceEpoch | typeof UNSEEDED)[] = [];

/** The epoch from which a trainer is waiting for a batch, if any. */
export function sourceEpoch(): SourceEpoch | typeof UNSEEDED | undefined {
  return beingRead.at(-1);
}

/** Reads `batches` so that the loaders behind them take their randomness from `seed` and `epoch`. */
export function seeded<T>(batches: AsyncGenerator<T>, seed: number | null, epoch: number): AsyncIterable<T> {
  const source = seed === UNSEEDED ? UNSEEDED : new SourceEpoch(seed, epoch);
  const next = (): Promise<IteratorResult<T>> => {
    beingRead.push(source);
    return batches.next().finally(() => beingRead.splice(beingRead.lastIndexOf(source), 1));
  };
  return { [Symbol.asyncIterator]: () => ({ next, return: () => batches.return(undefined) }) };
}

let enclosing: Random | undefined;

/** Reads a sample. Datasets that it reads in turn, without passing `random` on, draw from that all the same. */
export function readSample<S>(dataset: { get(index: number, random: Random): S }, index: number, random: Random): S {
  const outer = enclosing;
  enclosing = random;
  try {
    return dataset.get(index, random);
  } finally {
    enclosing = outer;
  }
}

/** For a sample that is read without a `random`. */
export function sampleRandom(index: number): Random {
  if (enclosing) return enclosing;
  const source = sourceEpoch();
  if (source === UNSEEDED) return new Random(getRandomState().seed).fork(index);
  return new LazyRandom(() => source?.random(LazyRandom, undefined) ?? new Random(freshSeed()));
}

/** Most samples draw nothing, and reading those must not move the streams of others. */
class LazyRandom extends Random {
  readonly #start: () => Random;
  #random: Random | undefined;

  constructor(start: () => Random) {
    super(0);
    this.#start = start;
  }

  override fork(key: number): Random {
    return this.#started().fork(key);
  }

  override float(): number {
    return this.#started().float();
  }

  #started(): Random {
    this.#random ??= this.#start();
    return this.#random;
  }
}
