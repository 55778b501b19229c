import type { Allocation } from "../backend.ts";
import type { ScalarType } from "../ir/scalar-ops.ts";
import type { Layout } from "./layout.ts";
import type { Stream } from "./stream.ts";

/** What an element takes on a device, whatever its type. */
export const BYTES_PER_ELEMENT = 4;

/** Elements on a device, or the promise of them while their op is buffered. Never changes once written. */
export class Storage {
  readonly stream: Stream;
  readonly type: ScalarType;
  readonly length: number;
  /** @internal Null until the op has run. */
  allocation: Allocation | null = null;
  /** @internal Its position among the buffered nodes or, once it has an allocation, the tape's inputs; else -1. */
  position = -1;
  /** @internal The tape's input whose place this takes as state. */
  replaces: Storage | null = null;
  /** @internal Why it was never computed. */
  failure: unknown = null;
  /** @internal */
  references = 0;

  /** @internal */
  constructor(stream: Stream, type: ScalarType, length: number) {
    this.stream = stream;
    this.type = type;
    this.length = length;
  }

  retain(): void {
    this.references++;
  }

  release(): void {
    // A buffered op may still read it; the stream then frees it after the run.
    if (--this.references === 0 && this.position < 0) this.free();
  }

  /** Marks this as the next value of `previous`, which has the same layout, so that state keeps its address. */
  succeed(previous: Storage): void {
    if (this.allocation || this.position < 0 || previous.length !== this.length) return;
    this.replaces = previous.allocation ? this.stream.adopt(previous) : previous.replaces;
  }

  /** @internal */
  free(): void {
    if (this.allocation) this.stream.backend.free(this.allocation);
    this.allocation = null;
  }
}

/** A tensor's elements: a storage, and where they lie in it. */
export interface View extends Layout {
  readonly storage: Storage;
}
