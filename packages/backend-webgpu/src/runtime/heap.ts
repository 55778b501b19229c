import { type Allocation, type BackendLimits, OutOfMemoryError } from "@kindling/graph";
import { ceilDiv, range, roundUp } from "../integers.ts";

/** A range of a slab. One that is larger than a slab goes on in those that follow. */
export interface SlabRange extends Allocation {
  readonly slab: number;
  readonly start: number;
  readonly end: number;
  /** Set if the work that should have filled it was skipped. */
  failure: Error | undefined;
}

interface Hole {
  readonly slab: number;
  start: number;
  end: number;
}

/** The part of a range that is in each of its slabs. */
export function partsOf({ slab, start, end }: Hole, slabBytes: number): Hole[] {
  return range(ceilDiv(end, slabBytes)).map((i) => ({
    slab: slab + i,
    start,
    end: Math.min(slabBytes, end - i * slabBytes),
  }));
}

/**
 * Hands out addresses, lowest first, so that work gathers in as few slabs as it can. Every slab is as large as a
 * binding may be; the memory behind it comes later, as far as it is used.
 */
export class Heap {
  usedBytes = 0;
  peakBytes = 0;
  slabCount = 0;
  readonly #limits: BackendLimits;
  readonly #slabBytes: number;
  readonly #memoryLimit: number;
  /** In order of slab, then address. */
  readonly #holes: Hole[] = [];

  constructor(limits: BackendLimits, memoryLimit: number) {
    this.#limits = limits;
    this.#slabBytes = limits.slabBytes ?? limits.maxBytes;
    this.#memoryLimit = memoryLimit;
  }

  allocate(bytes: number): SlabRange {
    const size = roundUp(Math.max(bytes, 4), this.#limits.alignment);
    this.#checkRoom(bytes, size);
    let index =
      size > this.#slabBytes ? this.#emptySlabs(size) : this.#holes.findIndex(({ start, end }) => end - start >= size);
    if (index < 0) {
      index = this.#holes.length;
      for (let room = 0; room < size; room += this.#slabBytes) {
        this.#holes.push({ slab: this.slabCount++, start: 0, end: this.#slabBytes });
      }
    }
    const { slab, start } = this.#holes[index];
    for (let rest = size; rest > 0; rest -= this.#slabBytes) {
      const hole = this.#holes[index];
      hole.start += Math.min(rest, this.#slabBytes);
      if (hole.start === hole.end) this.#holes.splice(index, 1);
    }
    this.usedBytes += size;
    this.peakBytes = Math.max(this.peakBytes, this.usedBytes);
    return { bytes: Math.max(bytes, 4), slab, start, end: start + size, failure: undefined };
  }

  free(range: SlabRange): void {
    this.usedBytes -= range.end - range.start;
    if (range.end <= this.#slabBytes) this.#addHole(range);
    else for (const part of partsOf(range, this.#slabBytes)) this.#addHole(part);
  }

  /** The first of enough holes in a row that start their slabs, and fill all but the last. */
  #emptySlabs(size: number): number {
    const parts = partsOf({ slab: 0, start: 0, end: size }, this.#slabBytes);
    return this.#holes.findIndex(({ slab }, first) =>
      parts.every(({ end }, i) => {
        const hole = this.#holes.at(first + i);
        return hole?.slab === slab + i && hole.start === 0 && hole.end >= end;
      }),
    );
  }

  #addHole({ slab, start, end }: Hole): void {
    const index = this.#holesBefore(slab, start);
    const before = index > 0 ? this.#holes[index - 1] : undefined;
    const after = this.#holes.at(index);
    const joinsAfter = after?.slab === slab && after.start === end;
    if (before?.slab === slab && before.end === start) {
      before.end = joinsAfter ? after.end : end;
      if (joinsAfter) this.#holes.splice(index, 1);
    } else if (joinsAfter) after.start = start;
    else this.#holes.splice(index, 0, { slab, start, end });
  }

  #holesBefore(slab: number, start: number): number {
    let low = 0;
    let high = this.#holes.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      const hole = this.#holes[middle];
      if ((hole.slab - slab || hole.start - start) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #checkRoom(bytes: number, size: number): void {
    if (size > this.#limits.maxBytes) {
      throw new OutOfMemoryError(
        `webgpu: ${bytes} bytes is more than the limit of ${this.#limits.maxBytes} bytes for one tensor ` +
          "(a few times the device's maxStorageBufferBindingSize). Store it in a smaller format, split it, or use a smaller batch.",
      );
    }
    if (this.usedBytes + size > this.#memoryLimit) {
      throw new OutOfMemoryError(
        `webgpu: out of memory: ${bytes} more bytes, with ${this.usedBytes} in use, would pass the memoryLimit of ` +
          `${this.#memoryLimit}`,
      );
    }
  }
}
