import type { FusedKernel } from "../flow/fused-kernel.ts";
import { buffersOf } from "../ir/analysis.ts";

/** A kernel at a point in time. Every value is written before it is read. */
export interface Slot {
  fused: FusedKernel;
  time: number;
  /** Values, with repeats. */
  readonly reads: number[];
  readonly writes: number[];
}

/** Steps in an order that stays valid as pairs of them merge, which rules out cycles without a search. */
export class Timeline {
  readonly #slots = new Set<Slot>();
  /** By value. Where several kernels write one, the last. */
  readonly #writers = new Map<number, Slot>();
  readonly #readers = new Map<number, Set<Slot>>();

  constructor(kernels: readonly FusedKernel[]) {
    kernels.forEach((fused, time) => {
      this.#add(fused, time);
    });
  }

  slots(): Slot[] {
    return [...this.#slots].sort((a, b) => a.time - b.time);
  }

  writerOf(value: number): Slot | undefined {
    return this.#writers.get(value);
  }

  readersOf(value: number): ReadonlySet<Slot> {
    return this.#readers.get(value) ?? NOBODY;
  }

  has(slot: Slot): boolean {
    return this.#slots.has(slot);
  }

  /** The latest time at which both could run, or null if another kernel may have to come between them. */
  commonTime(first: Slot, second: Slot): number | null {
    let after = -1;
    for (const value of second.reads) {
      const writer = this.#writers.get(value);
      if (writer && writer !== first) after = Math.max(after, writer.time);
    }
    let before = Infinity;
    for (let i = 0; i < first.writes.length; i++) {
      const readers = this.#readers.get(first.writes[i]);
      if (!readers) continue;
      for (const reader of readers) {
        if (reader !== second) before = Math.min(before, reader.time);
        if (before <= after) return null;
      }
    }
    const time = before > second.time ? second.time : after < first.time ? first.time : (after + before) / 2;
    return after < time && time < before ? time : null;
  }

  merge(first: Slot, second: Slot, fused: FusedKernel, time: number): Slot {
    this.#remove(first);
    this.#remove(second);
    return this.#add(fused, time);
  }

  /** A merge in which `group` takes on all that `member` reads and writes, at no cost for what it has already. */
  absorb(group: Slot, member: Slot, fused: FusedKernel, time: number): void {
    this.#remove(member);
    group.fused = fused;
    group.time = time;
    group.reads.push(...member.reads);
    group.writes.push(...member.writes);
    this.#enter(group, member);
  }

  #remove(slot: Slot): void {
    this.#slots.delete(slot);
    for (const value of slot.reads) this.#readers.get(value)?.delete(slot);
    for (const value of slot.writes) this.#writers.delete(value);
  }

  #add(fused: FusedKernel, time: number): Slot {
    const { reads, writes } = buffersOf(fused.kernel);
    const slot = { fused, time, reads, writes };
    this.#slots.add(slot);
    this.#enter(slot, slot);
    return slot;
  }

  #enter(slot: Slot, { reads, writes }: Slot): void {
    for (const value of reads) this.#readers.set(value, (this.#readers.get(value) ?? new Set<Slot>()).add(slot));
    for (const value of writes) this.#writers.set(value, slot);
  }
}

const NOBODY: ReadonlySet<Slot> = new Set();

export function feeds(first: Slot, second: Slot): boolean {
  return second.reads.some((value) => first.writes.includes(value));
}
