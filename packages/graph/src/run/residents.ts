import { type Allocation, type Backend, OutOfMemoryError } from "../backend.ts";
import type { Storage } from "../record/storage.ts";

/** Storage is idle once this much has been left to the garbage collector since its last use. */
const IDLE_AFTER = 192 * 2 ** 20;
/** How much longer state may go unused: the first layers of a large model wait for the last to be built. */
const PATIENCE = 2 ** 30;
const SWEEP_EVERY = 16 * 2 ** 20;
/** About what a storage and its handle cost on the host. */
const HOST_BYTES = 512;

/**
 * The storages that have device memory. The garbage collector cannot see what they weigh, and frees none while a
 * program does not yield. So where a device can be read without waiting, idle storage is evicted when memory grows:
 * its elements move to host memory that only its handles hold, and come back if it is ever used.
 */
export class Residents {
  /** Called when the last storage may have gone. */
  onEmpty: (() => void) | undefined;
  readonly #backend: Backend;
  readonly #all: Storage[] = [];
  #bytes = 0;
  /** The bytes that have been left to the garbage collector. It stands still in a program that uses scopes. */
  #clock = 0;
  #bytesAtTick = 0;
  #sweepAbove = IDLE_AFTER;
  /** Added to `IDLE_AFTER`. It grows when evicted storage is needed again, as a large model's activations are. */
  #workingSet = 0;
  #evictedGroup: WeakRef<object> | undefined;
  readonly #evictedGone = new FinalizationRegistry<null>(() => this.onEmpty?.());

  constructor(backend: Backend) {
    this.#backend = backend;
  }

  allocate(bytes: number): Allocation {
    try {
      return this.#backend.allocate(bytes);
    } catch (error) {
      const couldFit = error instanceof OutOfMemoryError && bytes <= this.#backend.limits.maxBytes;
      if (couldFit && this.#evictUnusedSince(this.#clock - SWEEP_EVERY) > 0) return this.#backend.allocate(bytes);
      throw error;
    }
  }

  add(storage: Storage, allocation: Allocation): void {
    storage.allocation = allocation;
    storage.residence = this.#all.push(storage) - 1;
    this.#bytes += storage.bytes + HOST_BYTES;
    this.use(storage);
  }

  /** Gives one storage the allocation of another of its size. */
  pass(from: Storage, to: Storage): void {
    to.allocation = from.allocation;
    to.residence = from.residence;
    from.allocation = null;
    this.#all[to.residence] = to;
    if (to.lastUse < this.#clock) to.lastUse = this.#clock;
  }

  /** Takes its allocation from a storage. */
  #remove(storage: Storage): Allocation {
    const last = this.#all.pop() as Storage;
    if (last !== storage) this.#all[storage.residence] = last;
    last.residence = storage.residence;
    this.#bytes -= storage.bytes + HOST_BYTES;
    const allocation = storage.allocation as Allocation;
    storage.allocation = null;
    return allocation;
  }

  free(storage: Storage): void {
    storage.evicted = null;
    if (storage.allocation) this.#backend.free(this.#remove(storage));
    if (this.#all.length === 0) this.onEmpty?.();
  }

  /** Notes that a storage is in use, and brings it back if it was evicted. */
  use(storage: Storage): void {
    if (storage.lastUse < this.#clock) storage.lastUse = this.#clock;
    if (!storage.evicted) return;
    const allocation = this.allocate(storage.bytes);
    this.#backend.write(allocation, storage.evicted.words);
    storage.evicted = null;
    this.#workingSet += 2 * storage.bytes;
    this.add(storage, allocation);
  }

  /** Notes that a storage is meant to last. */
  keep(storage: Storage): void {
    storage.lastUse = this.#clock + PATIENCE;
  }

  /** Called when a handle is left to the garbage collector. Returns by how much memory has grown since the last call. */
  tick(): number {
    const growth = Math.max(0, this.#bytes - this.#bytesAtTick);
    const idleAfter = IDLE_AFTER + this.#workingSet;
    if (this.#bytes > this.#sweepAbove) {
      this.#workingSet = Math.max(0, this.#workingSet - this.#evictUnusedSince(this.#clock - idleAfter) / 8);
      this.#sweepAbove = this.#bytes + SWEEP_EVERY;
    } else this.#sweepAbove = Math.min(this.#sweepAbove, this.#bytes + idleAfter);
    this.#clock += growth;
    this.#bytesAtTick = this.#bytes;
    return growth;
  }

  /** For a stream that will not grow again: what is left there is then up to the garbage collector. */
  evictAll(): void {
    this.#evictUnusedSince(Infinity);
  }

  /** Whether no storage is left, evicted or not. */
  get isEmpty(): boolean {
    return this.#all.length === 0 && !this.#evictedGroup?.deref();
  }

  #evictUnusedSince(time: number): number {
    const backend = this.#backend;
    if (!backend.readSync) return 0;
    const before = this.#bytes;
    for (const storage of this.#all.filter(({ lastUse, position }) => lastUse < time && position < 0)) {
      const words = new Int32Array(backend.readSync(storage.allocation as Allocation, 0, storage.bytes));
      storage.evicted = { words, group: this.#evictedGroup?.deref() ?? this.#newGroup() };
      backend.free(this.#remove(storage));
    }
    return before - this.#bytes;
  }

  #newGroup(): object {
    const group = {};
    this.#evictedGroup = new WeakRef(group);
    this.#evictedGone.register(group, null);
    return group;
  }
}
