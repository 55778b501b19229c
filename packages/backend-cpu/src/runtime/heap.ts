import { type Allocation, OutOfMemoryError } from "@kindling/graph";
import { CACHE_LINE } from "../codegen/memory-map.ts";
import { roundUp } from "../codegen/sizes.ts";

/** Freed blocks up to this size wait, unmerged, for the next request of their size, or until memory runs short. */
const SMALL_BYTES = 4096;
const MIN_GROWTH = 16 * 2 ** 20;
/** Kernels load whole vectors, so they may read a little past the last allocation. */
const END_SLACK = CACHE_LINE;

/** The memory that a heap manages. */
export interface Growable {
  readonly size: number;
  readonly maxBytes: number;
  growTo(size: number): boolean;
}

/** A range of the heap, in a list ordered by address. */
interface Block {
  address: number;
  size: number;
  isFree: boolean;
  before: Block | undefined;
  after: Block | undefined;
}

export interface HeapAllocation extends Allocation {
  readonly address: number;
  /** Undefined once freed. */
  block: Block | undefined;
}

/** Hands out ranges of a memory, aligned to cache lines, from free lists by size. Free neighbours merge. */
export class Heap {
  usedBytes = 0;
  peakBytes = 0;
  /** The largest allocation that an empty heap could hold. */
  readonly capacity: number;
  readonly #memory: Growable;
  readonly #waiting: Block[][] = Array.from({ length: SMALL_BYTES / CACHE_LINE + 1 }, () => []);
  readonly #bins: Set<Block>[] = Array.from({ length: binOf(2 ** 32) + 1 }, () => new Set());
  /** The free space at the end, which may be empty. It is in no bin, and is used only when no hole fits. */
  readonly #top: Block;

  constructor(memory: Growable, start: number) {
    this.#memory = memory;
    this.capacity = memory.maxBytes - start - END_SLACK;
    this.#top = { address: start, size: 0, isFree: true, before: undefined, after: undefined };
  }

  allocate(bytes: number): HeapAllocation {
    if (!(bytes >= 0)) throw new RangeError(`cannot allocate ${bytes} bytes`);
    const size = roundUp(bytes || 1, CACHE_LINE);
    const block = (size <= SMALL_BYTES && this.#waiting[size / CACHE_LINE].pop()) || this.#carve(size);
    this.usedBytes += size;
    if (this.usedBytes > this.peakBytes) this.peakBytes = this.usedBytes;
    return { bytes, address: block.address, block };
  }

  free(allocation: HeapAllocation): void {
    const { block } = allocation;
    if (!block) throw new Error("this CPU memory has already been freed");
    allocation.block = undefined;
    this.usedBytes -= block.size;
    if (block.size <= SMALL_BYTES) this.#waiting[block.size / CACHE_LINE].push(block);
    else this.#release(block);
  }

  #carve(size: number): Block {
    if (size > this.capacity) throw this.#outOfMemory(size);
    let source = this.#findHole(size);
    if (!source && !this.#topHolds(size)) {
      for (const waiting of this.#waiting) for (const block of waiting.splice(0)) this.#release(block);
      source = this.#findHole(size);
      if (!source && !this.#topHolds(size)) this.#grow(size);
    }
    source ??= this.#top;

    const block = { address: source.address, size, isFree: false, before: source.before, after: source };
    if (block.before) block.before.after = block;
    source.before = block;
    source.address += size;
    if (source === this.#top) return block;
    this.#bins[binOf(source.size)].delete(source);
    source.size -= size;
    if (source.size > 0) this.#bins[binOf(source.size)].add(source);
    else unlink(source);
    return block;
  }

  #findHole(size: number): Block | undefined {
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
    const generous = Math.min(memory.maxBytes, memory.size + Math.max(MIN_GROWTH, memory.size / 4));
    if (!memory.growTo(Math.max(needed, generous)) && !memory.growTo(needed)) throw this.#outOfMemory(size);
  }

  #release(block: Block): void {
    for (const neighbour of [block.before, block.after]) {
      if (!neighbour?.isFree || neighbour === this.#top) continue;
      this.#bins[binOf(neighbour.size)].delete(neighbour);
      block.address = Math.min(block.address, neighbour.address);
      block.size += neighbour.size;
      unlink(neighbour);
    }
    if (block.after === this.#top) {
      this.#top.address = block.address;
      unlink(block);
    } else {
      block.isFree = true;
      this.#bins[binOf(block.size)].add(block);
    }
  }

  #outOfMemory(size: number): OutOfMemoryError {
    const inUse = `${this.usedBytes} bytes are in use, and the limit is ${this.capacity}`;
    return new OutOfMemoryError(`out of CPU memory: cannot allocate ${size} bytes; ${inUse}`);
  }
}

/** Eight bins to each doubling. */
function binOf(size: number): number {
  const lines = size / CACHE_LINE;
  const shift = Math.max(0, 28 - Math.clz32(lines));
  return 8 * shift + (lines >>> shift);
}

function unlink({ before, after }: Block): void {
  if (before) before.after = after;
  if (after) after.before = before;
}
