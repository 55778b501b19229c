import { type Device, getRandomState } from "@kindling/tensor";
import { checkOptions, fixOptions, is } from "@kindling/tensor/internal";
import { backgroundStarted } from "../background.ts";
import { wholeNumber } from "../checks.ts";
import {
  asDataset,
  asIterableFactory,
  type Dataset,
  derivedFrom,
  type Indexed,
  type IterableDataset,
  type IterableFactory,
  isIndexed,
} from "../datasets/dataset.ts";
import { Random } from "../random.ts";
import { collateOnHost, type HostBatch, upload } from "../samples/collate.ts";
import type { Batch } from "../samples/sample.ts";
import { freshSeed, sourceEpoch, UNSEEDED } from "../seeds.ts";
import { indexedGroups, type Order, streamGroups } from "./groups.ts";
import { prefetch } from "./prefetch.ts";
import type { Sampler } from "./samplers.ts";
import { type Batching, checkShard, type Shard, sampleCount, WHOLE } from "./shard.ts";

export interface DataLoaderOptions<S, Joined = never> {
  /** 1 by default. */
  readonly batchSize?: number;
  /** Visits an indexed dataset in a new order in each epoch. */
  readonly shuffle?: boolean;
  /** Chooses the samples of an indexed dataset, in place of `shuffle`. */
  readonly sampler?: Sampler;
  /** Leaves out a last batch that is not full. */
  readonly dropLast?: boolean;
  /** By default one of its own, which it takes from the global seed when it is first used. */
  readonly seed?: number;
  /** How many batches are prepared ahead, on the host; 2 by default. */
  readonly prefetch?: number;
  /** By default, the default device. */
  readonly device?: Device;
  /** Joins samples in your own way. Each field of the result becomes a tensor as it is, with no dimension added. */
  collate?(samples: S[], random: Random): Joined | Promise<Joined>;
}

/** Which batches to give, and where. */
export interface PassOptions {
  /** 0 by default. */
  readonly epoch?: number;
  /** How many of this shard's batches to leave out at the start. */
  readonly startBatch?: number;
  readonly shard?: Shard;
  readonly device?: Device;
}

/** `Joined` comes from `collate` alone, not from where a new loader is passed. */
type BatchOf<S, Joined> = [Joined] extends [never]
  ? Batch<S>
  : [Joined] extends [infer Fields]
    ? Batch<Fields, string>
    : never;

/** Keys of the streams that are forked from an epoch's `random`. */
const [ORDER, SAMPLES, COLLATE] = [0, 1, 2];

/**
 * Turns samples into batches of tensors: `for await (const [x, y] of loader)`. Each loop is the next epoch.
 * A batch is freed when its loop moves on or ends, except for tensors on which `keep()` was called.
 */
export class DataLoader<S, const Joined = never> implements AsyncIterable<BatchOf<S, Joined>> {
  readonly batchSize: number;
  /** The epoch that the next plain loop will give. */
  epoch = 0;
  readonly #source: { dataset: Dataset<S> } | { start: IterableFactory<S> };
  readonly #options: DataLoaderOptions<S, Joined>;
  /** Built by a trainer's function of the epoch, so that its loops are not that trainer's epochs. */
  readonly #isForOneEpoch = sourceEpoch() !== undefined;
  #seed: number | undefined;
  #defaultSeed: number | undefined;

  constructor(source: Indexed<S>, options?: DataLoaderOptions<S, Joined>);
  constructor(source: Indexed<S> | IterableDataset<S>, options?: DataLoaderOptions<S, Joined>);
  constructor(source: Indexed<S> | IterableDataset<S>, options: DataLoaderOptions<S, Joined> = {}) {
    const { batchSize, seed, ...settings } = checkOptions(["DataLoader", this], options, {
      batchSize: is.whole(1).default(1),
      shuffle: is.boolean.default(false),
      sampler: is.optional(is.having("a sampler", "indices")),
      dropLast: is.boolean.default(false),
      seed: is.optional(is.integer),
      prefetch: is.whole(0, 1024).default(2),
      device: is.optional(is.string),
      collate: is.optional(is.func),
    });
    const { shuffle, sampler } = settings;
    if (shuffle && sampler) throw new TypeError("DataLoader: give shuffle or a sampler, not both");
    this.#source = isIndexed(source) ? { dataset: asDataset(source) } : { start: asIterableFactory(source) };
    if ("dataset" in this.#source) wholeNumber("a dataset's length", this.#source.dataset.length, 0);
    else if (shuffle || sampler) {
      throw new TypeError("DataLoader: only an indexed dataset can be reordered. Use shuffled(stream, bufferSize).");
    }
    fixOptions(this, { dataset: source });
    this.batchSize = batchSize;
    this.#options = settings;
    this.#seed = seed;
    derivedFrom(this, [source]);
  }

  /** With the epoch, all that decides the order and the augmentation. Set it to restore them. */
  get seed(): number {
    if (this.#seed !== undefined) return this.#seed;
    this.#defaultSeed ??= sourceEpoch() === UNSEEDED ? getRandomState().seed : freshSeed();
    return this.#defaultSeed;
  }

  set seed(seed: number) {
    this.#seed = seed;
  }

  /** The number of batches in an epoch; undefined for a stream. */
  get length(): number | undefined {
    return this.batchCount();
  }

  /** The number of batches that a shard gets in an epoch; undefined for a stream. */
  batchCount(shard: Shard = WHOLE): number | undefined {
    if (!("dataset" in this.#source)) return undefined;
    const { length } = this.#options.sampler ?? this.#source.dataset;
    return Math.ceil(sampleCount(length, this.#batching(shard)) / this.batchSize);
  }

  [Symbol.asyncIterator](): AsyncGenerator<BatchOf<S, Joined>, void, undefined> {
    return this.#pass({}, this.epoch++);
  }

  /** One pass, which depends on its options and the seed alone. It does not advance `epoch`. */
  batches(options: PassOptions = {}): AsyncGenerator<BatchOf<S, Joined>, void, undefined> {
    return this.#pass(options);
  }

  /** `loop` counts the plain loops. */
  async *#pass(options: PassOptions, loop?: number): AsyncGenerator<BatchOf<S, Joined>, void, undefined> {
    const {
      epoch,
      startBatch,
      shard,
      device = this.#options.device,
    } = checkOptions("batches", options, {
      epoch: is.optional(is.whole(0)),
      startBatch: is.whole(0).default(0),
      shard: is.anything.default(WHOLE),
      device: is.optional(is.string),
    });
    const onHost = this.#hostBatches(this.#random(epoch, loop), this.#batching(shard), startBatch);
    const depth = this.#options.prefetch ?? 0;
    for await (const ready of prefetch(onHost, depth)) {
      const { batch, tensors } = upload(ready, device);
      try {
        // After the upload, which would otherwise share the cores with that work.
        if (depth > 0) await backgroundStarted();
        yield batch as BatchOf<S, Joined>;
      } finally {
        for (const tensor of tensors) tensor.expire("the loop over its DataLoader moved on. Call keep() on it first.");
      }
    }
  }

  /** Behind a trainer's function or iterable, that trainer supplies the seed and the epoch that the user did not. */
  #random(epoch: number | undefined, loop: number | undefined): Random {
    const isFixed = this.#seed !== undefined && (loop === undefined || this.#isForOneEpoch);
    const source = isFixed ? null : sourceEpoch();
    return source?.random(this, this.#seed, epoch) ?? new Random(this.seed).fork(epoch ?? loop ?? 0);
  }

  async *#hostBatches(random: Random, batching: Batching, startBatch: number): AsyncGenerator<HostBatch> {
    const source = this.#source;
    const groups =
      "dataset" in source
        ? indexedGroups(source.dataset, this.#order(source.dataset, random), batching, startBatch)
        : streamGroups(source.start(random.fork(SAMPLES)), batching, startBatch);
    const { collate } = this.#options;
    const forCollate = random.fork(COLLATE).fork(batching.shard.rank);
    let batchIndex = startBatch;
    for await (const samples of groups) {
      const joined = collate ? [await collate(samples, forCollate.fork(batchIndex++))] : samples;
      yield { fields: await collateOnHost(joined), isWhole: collate !== undefined };
    }
  }

  #order(dataset: Dataset<S>, random: Random): Order {
    const { shuffle, sampler } = this.#options;
    const { length } = sampler ?? dataset;
    const indices = shuffle ? random.fork(ORDER).permutation(length) : sampler?.indices(random.fork(ORDER));
    const indexAt = (position: number): number => (indices ? indices[position] : position);
    const forSamples = random.fork(SAMPLES);
    // A sampler may draw a sample twice, and each draw deserves an augmentation of its own.
    return { length, indexAt, randomAt: (position) => forSamples.fork(sampler ? position : indexAt(position)) };
  }

  #batching(shard: Shard): Batching {
    return { batchSize: this.batchSize, dropLast: this.#options.dropLast ?? false, shard: checkShard(shard) };
  }
}
