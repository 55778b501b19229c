import type { Access } from "@kindling/graph";
import { FunctionBuilder, type Value } from "../builder/function.ts";
import { type Int, i32 } from "../builder/int.ts";
import { inSegment, withSegments } from "../builder/segments.ts";
import { type Vec, vec } from "../builder/vector.ts";
import { KEPT, SCRATCH } from "./memory-map.ts";
import type { Target } from "./target.ts";

/** One word of a launch's arguments: known now, or filled in by each run. */
export type Argument = Word | { readonly address: Access } | { readonly pageOf: Access };
type Word = number | { readonly number: number };

/** Memory that a run borrows from the heap, for what does not fit in a thread's scratch or is shared by threads. */
export const WORKSPACE: Access = { buffer: -1, offset: 0, strides: [] };

/** What every partition says about its tasks. */
export interface Work {
  readonly tasks: number;
  /** A rough count for all tasks together, to decide whether threads are worth waking. */
  readonly cycles: number;
  /** How much of the `WORKSPACE` the tasks write. */
  readonly workspaceBytes?: number;
}

/** The code for a class of kernels, and how to find its arguments in the partition of any one of them. */
export interface GeneratedKernel<Partition> {
  readonly fn: FunctionBuilder;
  argumentsOf(partition: Partition): Argument[];
}

/** A kernel that is ready to launch, once there is code for its class. */
export interface PartitionedKernel<Partition extends Work = Work> {
  /** Equal for kernels that can share code. */
  readonly key: string;
  readonly target: Target;
  readonly partition: Partition;
  generate(): GeneratedKernel<Partition>;
}

/** The same few kernels at each place of a grid. No place depends on another. */
export interface Chain {
  readonly sizes: readonly number[];
  /** They differ only in their offsets, which move by a fixed step along each axis, and from thread to thread. */
  stagesAt(place: readonly number[], thread: number): readonly PartitionedKernel[];
}

/**
 * Builds `run(task, arguments, scratch)`. A generator never sees a size, stride or address: it asks for an argument
 * by saying where to find it in a partition, and gets the value that the code will load.
 *
 * Argument lists may follow one another, each starting with its task count and length, so that one launch runs many kernels.
 */
export class KernelBuilder<Partition extends Work> {
  readonly fn: FunctionBuilder;
  readonly target: Target;
  readonly task: Int;
  readonly faultRecord: Int;
  readonly scratch: Int;
  /** Evaluates an expression once, at the start of the task. */
  readonly once: <T extends Value>(value: T) => T;
  readonly #list: Int;
  readonly #readers: ((partition: Partition) => Argument)[] = [({ tasks }) => tasks, () => 4 * this.#readers.length];

  constructor(target: Target) {
    const fn = new FunctionBuilder(3, target.lanes);
    const [task, list] = fn.parameters.slice(0, 2).map((parameter) => fn.variable(parameter));
    fn.while(task.ge(i32.load(list)), () => {
      task.set(task.sub(i32.load(list)));
      list.set(list.add(i32.load(list, 4)));
    });
    this.fn = fn;
    this.target = target;
    this.task = task;
    this.#list = list;
    this.faultRecord = fn.parameters[2];
    this.scratch = fn.let(this.faultRecord.add(SCRATCH.offset));
    this.once = fn.bookmark();
  }

  /** An argument that is loaded wherever it is used. */
  word(read: (partition: Partition) => Argument): Int {
    return i32.load(this.#list, this.#declare(read));
  }

  int(read: (partition: Partition) => Word): Int {
    return this.once(this.word(read));
  }

  /** Where an access starts. */
  address(read: (partition: Partition) => Access): Int {
    const address = this.word((partition) => ({ address: read(partition) }));
    if (!this.target.wide) return this.once(address);
    const page = this.word((partition) => ({ pageOf: read(partition) }));
    return this.once(inSegment(address, page));
  }

  splat(read: (partition: Partition) => Word): Vec {
    return this.once(vec.loadSplat(this.#list, this.#declare(read)));
  }

  /** The address of `length` consecutive words. */
  array(length: number, read: (partition: Partition) => readonly number[]): Int {
    const offsets = Array.from({ length }, (_, i) => this.#declare((partition) => read(partition)[i]));
    return this.#list.add(offsets[0]);
  }

  /** Whether the last task to ask, on this thread, in this run of this kernel, gave another key. */
  isNewKey(key: Int): Int {
    const { fn, faultRecord } = this;
    const [listAt, keyAt] = [4 * KEPT.list, 4 * KEPT.key];
    const isNew = fn.let(i32.load(faultRecord, listAt).ne(this.#list).or(i32.load(faultRecord, keyAt).ne(key)));
    fn.do(i32.store(faultRecord, this.#list, listAt));
    fn.do(i32.store(faultRecord, key, keyAt));
    return isNew;
  }

  finish(): GeneratedKernel<Partition> {
    const readers = this.#readers;
    return {
      fn: this.target.wide ? withSegments(this.fn, true) : this.fn,
      argumentsOf: (partition) => readers.map((read) => read(partition)),
    };
  }

  #declare(read: (partition: Partition) => Argument): number {
    return 4 * (this.#readers.push(read) - 1);
  }
}
