import type { Allocation } from "../backend.ts";
import { bytesOf, FORMATS, type Format } from "../ir/formats.ts";
import type { ScalarType } from "../ir/scalar-ops.ts";
import type { Stream } from "../run/stream.ts";
import type { Layout } from "./layout.ts";
import type { Node } from "./operation.ts";

/** Elements on a device, or the promise of them while their op is buffered. Never changes once written. */
export class Storage {
  // Every op makes one, and a field that starts as undefined is slower to set and to read.
  declare readonly stream: Stream;
  declare readonly format: Format;
  declare readonly type: ScalarType;
  declare readonly length: number;
  declare readonly bytes: number;
  /** @internal Null until the op has run, and while it is evicted. */
  allocation: Allocation | null = null;
  /** @internal Its elements while it is evicted. */
  evicted: Evicted | null = null;
  /** @internal Its position among the buffered nodes or, once it has an allocation, the tape's inputs; else -1. */
  position = -1;
  /** The storage whose place this takes as state. */
  replaces: Storage | null = null;
  /** @internal Set on a value that only a rollback needs: the one storage that may overwrite it, after the checks. */
  heir: Storage | null = null;
  /** Whether it is buffered, follows from no tensor, and cannot fail a check. */
  isConstant = false;
  /** @internal For a constant on a device that tells of failures late: the ops that compute it again. */
  recipe: readonly Node[] | null = null;
  /** Why it was never computed: its step's error, or a whole message. */
  failure: unknown = null;
  /** @internal The latest run that it depends on and that may have failed unnoticed, or 0. */
  riskyRun = 0;
  /** @internal The run in which it took an old value's place. It outlasts that run's failure, but what follows from it does not. */
  inheritedIn = 0;
  /** @internal Its position among the stream's residents, and their clock when it was last used. */
  residence = -1;
  /** @internal */
  lastUse = 0;
  /** @internal */
  references = 0;

  constructor(stream: Stream, format: Format, length: number) {
    this.stream = stream;
    this.format = format;
    this.type = FORMATS[format].type;
    this.length = length;
    this.bytes = bytesOf(format, length);
  }

  /** False while its op is buffered, and once it has been freed or overwritten. */
  get hasElements(): boolean {
    return this.allocation !== null || this.evicted !== null;
  }

  retain(): void {
    this.references++;
  }

  release(): void {
    // A buffered op may still read it; the stream then frees it after the run.
    if (--this.references === 0 && this.position < 0) this.stream.residents.free(this);
  }

  /** Marks this as the next value of `previous`, which has the same layout, so that state keeps its address. */
  succeed(previous: Storage): void {
    if (!this.#canReplace(previous)) return;
    this.replaces = previous.allocation ? this.stream.adopt(previous) : previous.replaces;
  }

  /**
   * Lets this overwrite `previous` in the next flush, though the caller retains that, and nobody else does. It is
   * only overwritten once no check can fail any more, so if the flush fails, `previous` is whole.
   */
  inherit(previous: Storage): void {
    if (!this.#canReplace(previous) || this.isConstant || !previous.allocation || previous.references > 1) return;
    // A value that the buffered ops do not know of, such as a cleared gradient, just hands its allocation on.
    if (previous.position < 0) this.replaces ??= previous;
    if (this.replaces === previous) previous.heir = this;
  }

  /** Whether one could stand for the other in a plan. */
  isLike({ stream, format, length }: Storage): boolean {
    return stream === this.stream && format === this.format && length === this.length;
  }

  #canReplace(previous: Storage): boolean {
    return !this.allocation && this.position >= 0 && this.isLike(previous);
  }
}

/** Elements in host memory, where the garbage collector knows their size. */
export interface Evicted {
  readonly words: Int32Array;
  /** Shared by all that one stream has evicted, so that the stream can tell when they are gone. */
  readonly group: object;
}

/** A tensor's elements: a storage, and where they lie in it. */
export interface View extends Layout {
  readonly storage: Storage;
}
