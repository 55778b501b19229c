import type { Backend } from "../backend.ts";
import { compileTape } from "../compile/compile-tape.ts";
import { type CompileOptions, encodeOptions } from "../compile/options.ts";
import type { ScalarType } from "../ir/scalar-ops.ts";
import { PlanCache } from "../run/plan-cache.ts";
import { replay } from "../run/replay.ts";
import { rollBack } from "../run/roll-back.ts";
import { Run } from "../run/run.ts";
import { type Shape, sizeOf } from "./layout.ts";
import type { Operand, Operation, Origin } from "./operation.ts";
import { BYTES_PER_ELEMENT, Storage, type View } from "./storage.ts";
import { assertComputed, Tape } from "./tape.ts";

/** Kernels index with 32-bit integers. */
const MAX_ELEMENTS = 2 ** 31 - 1;

/** Buffers the ops of one device, and runs them as a plan when flushed. */
export class Stream {
  readonly backend: Backend;
  /** Called with each run before it starts. */
  readonly observers: ((run: Run) => void)[] = [];
  readonly #tape = new Tape();
  readonly #plans = new PlanCache();
  #afterFlush: (() => void)[] = [];

  constructor(backend: Backend) {
    this.backend = backend;
  }

  /** The caller must retain the result. */
  upload(data: Float32Array | Int32Array, type: ScalarType): Storage {
    const storage = new Storage(this, type, data.length);
    storage.allocation = this.backend.allocate(Math.max(1, data.length) * BYTES_PER_ELEMENT);
    if (data.length > 0) this.backend.write(storage.allocation, data);
    return storage;
  }

  /**
   * Buffers an op whose dense output has the given layout. The result is only stored if it is retained at the next
   * flush. Operands that are reduced, contracted or placed must not be empty, unless the output is.
   */
  record(
    operation: Operation,
    operands: readonly Operand[],
    type: ScalarType,
    shape: Shape,
    strides: readonly number[],
    origin: Origin,
  ): View {
    const length = sizeOf(shape);
    if (length === 0) return { storage: this.upload(new Int32Array(0), type), shape, strides, offset: 0 };
    if (length > MAX_ELEMENTS) {
      throw new RangeError(`shape [${shape.join(", ")}] has ${length} elements; the limit is ${MAX_ELEMENTS}`);
    }
    const output = { storage: new Storage(this, type, length), shape, strides, offset: 0 };
    this.#tape.append(operation, operands, output, origin);
    return output;
  }

  /** Starts a backward pass or a recomputation: what follows is not merged with equal ops that came before. */
  nextPhase(): void {
    this.#tape.nextPhase();
  }

  /** Runs the buffered ops. */
  flush(options?: CompileOptions): void {
    try {
      if (this.#tape.nodes.length > 0) this.#run(options);
    } finally {
      if (this.#afterFlush.length > 0) for (const action of this.#afterFlush.splice(0)) action();
    }
  }

  /** Reads a range of elements, after the next flush if they are still buffered. */
  read(storage: Storage, start: number, length: number, spare?: ArrayBuffer): Promise<ArrayBuffer> {
    const now = async (): Promise<ArrayBuffer> => {
      assertComputed(storage);
      if (!storage.allocation) throw new Error("cannot read storage that was freed");
      return this.backend.read(storage.allocation, start * BYTES_PER_ELEMENT, length * BYTES_PER_ELEMENT, spare);
    };
    if (storage.allocation || storage.position < 0) return now();
    storage.retain();
    return new Promise((resolve) => {
      this.#afterFlush.push(() => {
        resolve(now());
        storage.release();
      });
    });
  }

  /** Reads a range of elements that has been flushed. */
  readSync(storage: Storage, start: number, length: number): ArrayBuffer {
    assertComputed(storage);
    if (!this.backend.readSync) throw new Error(`the ${this.backend.device} device can only be read asynchronously`);
    if (!storage.allocation) throw new Error("cannot read storage that is buffered or was freed");
    return this.backend.readSync(storage.allocation, start * BYTES_PER_ELEMENT, length * BYTES_PER_ELEMENT);
  }

  /** @internal Makes storage an input of the buffered ops, though none may read it. */
  adopt(storage: Storage): Storage {
    this.#tape.addInput(storage);
    return storage;
  }

  #run(options: CompileOptions | undefined): void {
    const tape = this.#tape;
    try {
      tape.seal(options ? encodeOptions(options) : 0);
      const cached = this.#plans.find(tape.key);
      const plan = cached ?? this.#plans.add(tape.key, compileTape(tape, this.backend, options));
      const run = new Run(plan, tape.nodes, cached === undefined);
      for (let i = 0; i < this.observers.length; i++) this.observers[i](run);
      replay(run, tape, this.backend);
    } catch (error) {
      const copies = rollBack(tape.nodes, error);
      this.#clear();
      for (const { operation, operands, output, origin } of copies) tape.append(operation, operands, output, origin);
      if (copies.length > 0) this.#run(undefined);
      throw error;
    }
    this.#clear();
  }

  #clear(): void {
    const { nodes, inputs } = this.#tape;
    this.#tape.clear();
    for (let i = 0; i < nodes.length; i++) {
      const { storage } = nodes[i].output;
      storage.position = -1;
      storage.replaces = null;
    }
    for (let i = 0; i < inputs.length; i++) {
      inputs[i].position = -1;
      if (inputs[i].references === 0) inputs[i].free();
    }
  }
}
