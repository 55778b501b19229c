import { type Allocation, OutOfMemoryError } from "@kindling/graph";
import { CACHE_LINE } from "../codegen/memory-map.ts";
import { roundUp } from "../codegen/sizes.ts";

/** Freed chunks up to this size wait, unmerged, for the next request of their size, or until memory runs short. */
const SMALL_BYTES = 4096;
const MIN_GROWTH = 16 * 2 ** 20;
/** Kernels load whole vectors, so they may read a little past the last allocation. */
const END_SLACK = CACHE_LINE;

/** The memory that a heap manages. */
export interface Growable {
  readonly size: number;
  readonly maxBytes: number;
  /** What a user can do once it is full. */
  readonly advice?: string;
  /** Hears of the size that is needed before it grows, and may then raise `maxBytes`. */
  prepareFor?(size: number): void;
  growTo(size: number): boolean;
}

/** A range of the heap, in a list ordered by address. */
interface Chunk {
  address: number;
  size: number;
  isFree: boolean;
  before: Chunk | undefined;
  after: Chunk | undefined;
}

export interface HeapAllocation extends Allocation {
  readonly address: number;
  /** Undefined once freed. */
  chunk: Chunk | undefined;
}

/** Hands out ranges of a memory, aligned to cache lines, from free lists by size. Free neighbours merge. */
export class Heap {
  usedBytes = 0;
  peakBytes = 0;
  /** The end of the highest range that has ever been handed out. */
  highWater = 0;
  /** The largest allocation that an empty heap could hold. It stays under 4 GiB, as kernels count bytes in 32 bits. */
  readonly capacity: number;
  readonly #memory: Growable;
  readonly #waiting: Chunk[][] = Array.from({ length: SMALL_BYTES / CACHE_LINE + 1 }, () => []);
  readonly #bins: Set<Chunk>[] = Array.from({ length: binOf(2 ** 34) + 1 }, () => new Set());
  /** The free space at the end, which may be empty. It is in no bin, and is used only when no hole fits. */
  readonly #top: Chunk;

  constructor(memory: Growable, start: number) {
    this.#memory = memory;
    this.capacity = memory.maxBytes - start - END_SLACK;
    this.#top = { address: start, size: 0, isFree: true, before: undefined, after: undefined };
  }

  allocate(bytes: number): HeapAllocation {
    if (!(bytes >= 0)) throw new RangeError(`cannot allocate ${bytes} bytes`);
    const size = roundUp(bytes || 1, CACHE_LINE);
    const chunk = (size <= SMALL_BYTES && this.#waiting[size / CACHE_LINE].pop()) || this.#carve(size);
    this.usedBytes += size;
    if (this.usedBytes > this.peakBytes) this.peakBytes = this.usedBytes;
    return { bytes, address: chunk.address, chunk };
  }

  free(allocation: HeapAllocation): void {
    const { chunk } = allocation;
    if (!chunk) throw new Error("this CPU memory has already been freed");
    allocation.chunk = undefined;
    this.usedBytes -= chunk.size;
    if (chunk.size <= SMALL_BYTES) this.#waiting[chunk.size / CACHE_LINE].push(chunk);
    else this.#release(chunk);
  }

  /** The start and the end of each range that may be in use. */
  *ranges(): Generator<[number, number]> {
    for (let chunk = this.#top.before; chunk; chunk = chunk.before) {
      if (!chunk.isFree) yield [chunk.address, chunk.address + chunk.size];
    }
  }

  #carve(size: number): Chunk {
    if (size > this.capacity) throw this.#outOfMemory(size);
    let source = this.#findHole(size);
    if (!source && !this.#topHolds(size)) {
      for (const waiting of this.#waiting) for (const chunk of waiting.splice(0)) this.#release(chunk);
      source = this.#findHole(size);
      if (!source && !this.#topHolds(size)) this.#grow(size);
    }
    source ??= this.#top;

    const chunk = { address: source.address, size, isFree: false, before: source.before, after: source };
    if (chunk.before) chunk.before.after = chunk;
    source.before = chunk;
    source.address += size;
    this.highWater = Math.max(this.highWater, source.address);
    if (source === this.#top) return chunk;
    this.#bins[binOf(source.size)].delete(source);
    source.size -= size;
    if (source.size > 0) this.#bins[binOf(source.size)].add(source);
    else unlink(source);
    return chunk;
  }

  #findHole(size: number): Chunk | undefined {
    for (let bin = binOf(size); bin < this.#bins.length; bin++) {
      if (this.#bins[bin].size === 0) continue;
      for (const hole of this.#bins[bin]) if (hole.size >= size) return hole;
    }
    return undefined;
  }

  #topHolds(size: number): boolean {
    return this.#top.address + size + END_SLACK <= this.#memory.size;
  }

  #grow(size: number): void {
    const memory = this.#memory;
    const needed = this.#top.address + size + END_SLACK;
    memory.prepareFor?.(needed);
    const generous = Math.min(memory.maxBytes, memory.size + Math.max(MIN_GROWTH, memory.size / 4));
    if (!memory.growTo(Math.max(needed, generous)) && !memory.growTo(needed)) throw this.#outOfMemory(size);
  }

  #release(chunk: Chunk): void {
    for (const neighbour of [chunk.before, chunk.after]) {
      if (!neighbour?.isFree || neighbour === this.#top) continue;
      this.#bins[binOf(neighbour.size)].delete(neighbour);
      chunk.address = Math.min(chunk.address, neighbour.address);
      chunk.size += neighbour.size;
      unlink(neighbour);
    }
    if (chunk.after === this.#top) {
      this.#top.address = chunk.address;
      unlink(chunk);
    } else {
      chunk.isFree = true;
      this.#bins[binOf(chunk.size)].add(chunk);
    }
  }

  #outOfMemory(size: number): OutOfMemoryError {
    const { maxBytes, advice } = this.#memory;
    const reason =
      size > this.capacity
        ? `the limit for one tensor is ${this.capacity}`
        : `${this.usedBytes} bytes are in use, and the limit is ${maxBytes}${advice ? `. ${advice}` : ""}`;
    return new OutOfMemoryError(`out of CPU memory: cannot allocate ${size} bytes; ${reason}`);
  }
}

/** Eight bins to each doubling. */
function binOf(size: number): number {
  const lines = size / CACHE_LINE;
  const shift = Math.max(0, 28 - Math.clz32(lines));
  return 8 * shift + (lines >>> shift);
}

function unlink({ before, after }: Chunk): void {
  if (before) before.after = after;
  if (after) after.before = before;
}
