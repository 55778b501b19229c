import type { Allocation, Backend } from "../backend.ts";
import { compileTape } from "../compile/compile-tape.ts";
import type { CompiledPlan } from "../compile/compiled-plan.ts";
import { type CompileOptions, encodeOptions } from "../compile/options.ts";
import type { Format } from "../ir/formats.ts";
import type { ScalarType } from "../ir/scalar-ops.ts";
import { type Shape, sizeOf } from "../record/layout.ts";
import type { Node, Operand, Operation, Origin } from "../record/operation.ts";
import { recordAgain } from "../record/record-again.ts";
import { Storage, type View } from "../record/storage.ts";
import { Tape } from "../record/tape.ts";
import { execute } from "./execute.ts";
import { InFlight } from "./in-flight.ts";
import { PlanCache } from "./plan-cache.ts";
import { Residents } from "./residents.ts";
import { Run } from "./run.ts";

/** Kernels index with 32-bit integers. */
const MAX_ELEMENTS = 2 ** 31 - 1;

/** Buffers the ops of one device, and runs them as a plan when flushed. */
export class Stream {
  readonly backend: Backend;
  /** Called with each run before it starts. */
  readonly observers: ((run: Run) => void)[] = [];
  readonly residents: Residents;
  /** Null where a run has finished by the time it returns. */
  readonly inFlight: InFlight | null;
  /** Is told of each upload. */
  onWrite: Stream["write"] | undefined;
  /** @internal */
  tape: Tape = new Tape();
  /** @internal */
  readonly plans: PlanCache = new PlanCache();
  #afterFlush: (() => void)[] = [];

  constructor(backend: Backend) {
    this.backend = backend;
    this.residents = new Residents(backend);
    this.inFlight = backend.readSync ? null : new InFlight(backend);
  }

  /** How many ops are buffered. */
  get buffered(): number {
    return this.tape.length;
  }

  /** Whether the buffered ops are all constants, whose results no failure can have spoiled. */
  get buffersOnlyConstants(): boolean {
    return this.tape.isConstant;
  }

  /** The caller must retain the result. */
  upload(data: Float32Array | Int32Array, type: ScalarType): Storage {
    const storage = this.allocate(data.length, type);
    this.write(storage, 0, data);
    return storage;
  }

  /** Storage that the caller must retain, and fill with `write` before anything reads it. */
  allocate(length: number, format: Format): Storage {
    if (length > MAX_ELEMENTS) throw new RangeError(`a tensor has ${length} elements; the limit is ${MAX_ELEMENTS}`);
    const storage = new Storage(this, format, length);
    this.residents.add(storage, this.residents.allocate(storage.bytes));
    return storage;
  }

  /** This and the reads count words of four bytes, whatever the format. */
  write(storage: Storage, start: number, data: Float32Array | Int32Array): void {
    this.onWrite?.(storage, start, data);
    this.residents.use(storage);
    if (data.length > 0) this.backend.write(storage.allocation as Allocation, data, 4 * start);
  }

  /**
   * Buffers an op whose dense output has the given layout. The result is only stored if it is retained at the next
   * flush. Operands that are reduced, contracted or placed must not be empty, unless the output is.
   */
  record(
    operation: Operation,
    operands: readonly Operand[],
    format: Format,
    shape: Shape,
    strides: readonly number[],
    origin: Origin,
  ): View {
    const length = sizeOf(shape);
    if (length === 0) return { storage: this.allocate(0, format), shape, strides, offset: 0 };
    if (length > MAX_ELEMENTS) {
      throw new RangeError(`shape [${shape.join(", ")}] has ${length} elements; the limit is ${MAX_ELEMENTS}`);
    }
    const output = { storage: new Storage(this, format, length), shape, strides, offset: 0 };
    let isConstant = operation.kind === "map" ? !operation.fn.hasGuard : operation.kind !== "custom";
    for (let i = 0; i < operands.length; i++) {
      const { storage } = operands[i];
      if (!storage) continue;
      this.makeReady(storage);
      isConstant &&= storage.isConstant;
    }
    output.storage.isConstant = isConstant;
    this.tape.append(operation, operands, output, origin);
    return output;
  }

  /** Computes a buffered constant now, so that it lasts even if the other buffered ops fail. `rebind` gets the result. */
  computeConstant(view: View, rebind: (computed: View) => void): void {
    if (!view.storage.isConstant) return;
    const { nodes } = this.tape;
    const needed = new Set<Node>([nodes[view.storage.position]]);
    for (const { operands } of needed) {
      for (const { storage } of operands) if (storage) needed.add(nodes[storage.position]);
    }
    const recipe = [...needed].sort((a, b) => a.output.storage.position - b.output.storage.position);
    rebind({ ...view, storage: this.#computeApart(recipe) });
    // So a first step, which makes an optimizer's state, has the plan of the later ones.
    this.tape.dropIfLast(recipe);
  }

  /** Starts a backward pass or a recomputation: what follows is not merged with equal ops that came before. */
  nextPhase(): void {
    this.tape.nextPhase();
  }

  /** Runs the buffered ops. If that throws, their results throw when they are used, and what is retained is whole. */
  flush(options?: CompileOptions): void {
    try {
      if (this.buffered > 0) this.#run(options, this.observers);
    } finally {
      if (this.#afterFlush.length > 0) for (const action of this.#afterFlush.splice(0)) action();
    }
  }

  /** Drops the buffered ops, whose results then fail with `reason`. With `unlessRetained`, only if nobody has one. */
  discard(reason: Error, unlessRetained: boolean): void {
    if (!unlessRetained || !this.tape.results.some((storage) => storage?.references)) this.tape.clear(reason);
  }

  /** Reads a range of words, after the next flush if they are still buffered. */
  read(storage: Storage, start: number, length: number, spare?: ArrayBuffer): Promise<ArrayBuffer> {
    const now = async (): Promise<ArrayBuffer> => {
      this.makeReady(storage);
      if (!storage.allocation) throw new Error("cannot read storage that was freed");
      const bytes = this.backend.read(storage.allocation, 4 * start, 4 * length, spare);
      if (!this.inFlight) return bytes;
      await this.#proves(bytes);
      this.inFlight.judge(storage);
      assertComputed(storage);
      return bytes;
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

  /** Reads a range of words that has been flushed. */
  readSync(storage: Storage, start: number, length: number): ArrayBuffer {
    this.makeReady(storage);
    if (!this.backend.readSync) throw new Error(`the ${this.backend.device} device can only be read asynchronously`);
    if (!storage.allocation) throw new Error("cannot read storage that is buffered or was freed");
    return this.backend.readSync(storage.allocation, 4 * start, 4 * length);
  }

  /** Resolves when all runs so far have finished, and rejects if one failed. */
  synchronize(): Promise<void> {
    return this.#proves(this.backend.synchronize());
  }

  /** Makes storage an input of the buffered ops, though none may read it. */
  adopt(storage: Storage): Storage {
    this.tape.addInput(storage);
    return storage;
  }

  /** A read that succeeds shows that the runs before it did. */
  async #proves(reading: Promise<unknown>): Promise<void> {
    const lastRun = this.inFlight?.lastRun ?? 0;
    await reading;
    this.inFlight?.succeededUpTo(lastRun);
  }

  #computeApart(recipe: readonly Node[]): Storage {
    const buffered = this.tape;
    this.tape = new Tape();
    try {
      const storage = [...recordAgain(recipe).values()].at(-1) as Storage;
      storage.references++;
      this.#run(undefined, []);
      storage.references--;
      if (this.inFlight) [storage.recipe, storage.riskyRun] = [recipe, this.inFlight.lastRun];
      return storage;
    } finally {
      this.tape = buffered;
    }
  }

  /** @internal Throws if a storage was never computed, and brings it back if it was evicted. */
  makeReady(storage: Storage): void {
    if (storage.riskyRun > 0) this.inFlight?.judge(storage);
    if (storage.failure && storage.recipe) {
      const again = this.#computeApart(storage.recipe);
      this.residents.free(storage);
      this.residents.pass(again, storage);
      [storage.failure, storage.riskyRun] = [null, again.riskyRun];
    }
    assertComputed(storage);
    this.residents.use(storage);
  }

  #compile(options: CompileOptions | undefined): CompiledPlan {
    const { backend } = this;
    const compile = (): CompiledPlan =>
      compileTape(this.tape, backend, this.plans.blueprintsFor(this.tape.key), options);
    return backend.whileCompiling?.(compile, this.buffered) ?? compile();
  }

  #run(options: CompileOptions | undefined, observers: Stream["observers"]): void {
    const tape = this.tape;
    let failure: unknown = null;
    try {
      tape.seal(options ? encodeOptions(options) : 0);
      const plans = this.plans;
      const cached = plans.find(tape.key);
      const plan = cached ?? plans.add(tape.key, this.#compile(options));
      const run = new Run(plan, tape.entries, cached === undefined, this.inFlight);
      for (let i = 0; i < observers.length; i++) observers[i](run);
      execute(run, tape, this);
    } catch (error) {
      failure = error;
      throw error;
    } finally {
      tape.clear(failure);
    }
  }
}

function assertComputed({ failure }: Storage): void {
  if (!failure) return;
  if (typeof failure === "string") throw new Error(failure);
  const reason = failure instanceof Error ? failure.message : String(failure);
  throw new Error(`this tensor was never computed, because its step failed: ${reason}`, { cause: failure });
}
