import { type Allocation, type BackendLimits, OutOfMemoryError } from "@kindling/graph";
import { roundUp } from "../integers.ts";

/** A range of a slab. */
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

export const MEMORY_ADVICE = "Free tensors with scope() or dispose(), or use a smaller batch.";

/**
 * Hands out addresses, lowest first, so that work gathers in as few slabs as it can. Every slab is as large as a
 * binding may be; the memory behind it comes later, as far as it is used.
 */
export class Heap {
  usedBytes = 0;
  peakBytes = 0;
  slabCount = 0;
  readonly #limits: BackendLimits;
  readonly #memoryLimit: number;
  /** In order of slab, then address. */
  readonly #holes: Hole[] = [];

  constructor(limits: BackendLimits, memoryLimit: number) {
    this.#limits = limits;
    this.#memoryLimit = memoryLimit;
  }

  allocate(bytes: number): SlabRange {
    const size = roundUp(Math.max(bytes, 4), this.#limits.alignment);
    this.#checkRoom(bytes, size);
    let index = this.#holes.findIndex(({ start, end }) => end - start >= size);
    if (index < 0) index = this.#holes.push({ slab: this.slabCount++, start: 0, end: this.#limits.maxBytes }) - 1;
    const hole = this.#holes[index];
    const { slab, start } = hole;
    hole.start += size;
    if (hole.start === hole.end) this.#holes.splice(index, 1);
    this.usedBytes += size;
    this.peakBytes = Math.max(this.peakBytes, this.usedBytes);
    return { bytes: Math.max(bytes, 4), slab, start, end: start + size, failure: undefined };
  }

  free({ slab, start, end }: SlabRange): void {
    this.usedBytes -= end - start;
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
          "(the device's maxStorageBufferBindingSize). Split the tensor, or use a smaller batch.",
      );
    }
    if (this.usedBytes + size > this.#memoryLimit) {
      throw new OutOfMemoryError(
        `webgpu: out of memory: ${bytes} more bytes, with ${this.usedBytes} in use, would pass the memoryLimit of ` +
          `${this.#memoryLimit}. ${MEMORY_ADVICE}`,
      );
    }
  }
}
