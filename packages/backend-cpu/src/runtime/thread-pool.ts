import {
  ARGUMENTS,
  CODE,
  CONTROL,
  ERROR_TEXT,
  KEPT,
  LISTED,
  listedAt,
  PAGE_BYTES,
  SHARE,
  scratchAddress,
} from "../codegen/memory-map.ts";
import type { Target } from "../codegen/target.ts";
import type { Platform, WorkerCode } from "../platform/platform.ts";
import { generateClaimLoop } from "./claim-loop.ts";
import { type CompiledKernel, instantiate, type KernelCode } from "./kernel-cache.ts";
import type { LinearMemory } from "./linear-memory.ts";
import { WORKER_SOURCE } from "./worker-source.ts";

/** How long a thread waits awake: a few times what it costs to wake one. */
const SPIN_MILLISECONDS = 0.2;
/** Below this, waking workers costs more than they save. */
const WORTH_WAKING_CYCLES = 60_000;
const MAIN_SCRATCH = scratchAddress(0);

/** A job's code: one kernel, or a chain of them and how this thread runs one of its tasks. */
export type JobCode = CompiledKernel | { readonly stages: readonly CompiledKernel[]; readonly run: KernelCode["run"] };

/**
 * Runs a kernel's tasks. Each thread starts on a share of its own, so that it finds its data in cache from one kernel
 * to the next, and then helps with the others'. The calling thread is one of them, so a job finishes even if no
 * worker ever starts.
 */
export class ThreadPool {
  /** Why a worker could not start, if one could not. */
  failure: string | undefined;
  readonly threads: number;
  readonly #platform: Platform;
  readonly #memory: LinearMemory;
  readonly #code: WorkerCode;
  readonly #spinMilliseconds: number;
  readonly #claimLoop: Uint8Array<ArrayBuffer>;
  #claimTasks: ((thread: number) => void) | undefined;
  #stoppers: (() => void)[] | undefined;
  /** The code that workers were last given, and the first error of the tasks that this thread ran. */
  #job: JobCode | undefined;
  #taskError: unknown;

  constructor(platform: Platform, memory: LinearMemory, code: WorkerCode, target: Target) {
    const { threads } = target;
    this.#platform = platform;
    this.#memory = memory;
    this.#code = code;
    this.threads = threads;
    this.#claimLoop = generateClaimLoop(target);
    this.#spinMilliseconds = threads > platform.cores ? 0 : SPIN_MILLISECONDS;
    if (platform.startsWorkersLate) this.#startWorkers();
  }

  /** Workers that are still awake cost next to nothing, unless each has to compile the kernel. */
  isWorthSharing(job: JobCode, cycles: number): boolean {
    if (cycles >= WORTH_WAKING_CYCLES) return true;
    return "address" in job && !!this.#stoppers && this.#memory.ints[CONTROL.sleepers] === 0;
  }

  runAlone({ run }: JobCode, tasks: number): void {
    this.#memory.ints[MAIN_SCRATCH / 4 + KEPT.list] = 0;
    for (let task = 0; task < tasks; task++) run(task, ARGUMENTS.address, MAIN_SCRATCH);
  }

  runShared(job: JobCode, tasks: number): void {
    if (this.threads === 1 || !this.#publishCode(job)) {
      this.runAlone(job, tasks);
      return;
    }
    if (!this.#stoppers) this.#startWorkers();
    this.#claimTasks ??= this.#compileClaimLoop();
    this.#publishTasks(tasks);
    this.#taskError = undefined;
    this.#claimTasks(0);
    this.#awaitWorkers();
    const failure = this.#takeWorkerError() ?? this.#taskError;
    if (failure) throw failure;
  }

  /** Has idle workers touch fresh memory, so that the system provides it while this thread does something else. */
  touch(start: number, end: number): void {
    const control = this.#memory.ints;
    if (!this.#stoppers) this.#startWorkers();
    Atomics.store(control, CONTROL.touchNext, Math.floor(start / PAGE_BYTES));
    Atomics.store(control, CONTROL.touchEnd, Math.floor(end / PAGE_BYTES));
    Atomics.add(control, CONTROL.epoch, 1);
    Atomics.notify(control, CONTROL.epoch);
  }

  dispose(): void {
    for (const stop of this.#stoppers ?? []) stop();
    this.#stoppers = [];
  }

  #compileClaimLoop(): (thread: number) => void {
    const runTask = (task: number): void => {
      try {
        this.#job?.run(task, ARGUMENTS.address, MAIN_SCRATCH);
      } catch (error) {
        this.#taskError ??= error;
      }
    };
    return instantiate(this.#claimLoop, { memory: this.#memory.wasm, runTask }).claimTasks as (thread: number) => void;
  }

  /** Tells whether there is room for it. */
  #publishCode(job: JobCode): boolean {
    if (job === this.#job) return true;
    this.#job = undefined;
    const { ints } = this.#memory;
    const kernels = "stages" in job ? job.stages : [job];
    let free = 4 * listedAt(kernels.length);
    for (let position = 0; position < kernels.length; position++) {
      const { id, bytes, address = free } = kernels[position];
      free += bytes?.length ?? 0;
      if (free > CODE.address + CODE.bytes) return false;
      if (bytes) this.#memory.bytes.set(bytes, address);
      const listed = listedAt(position);
      ints[listed + LISTED.id] = id;
      ints[listed + LISTED.bytes] = bytes?.length ?? 0;
      ints[listed + LISTED.addressLow] = address % 2 ** 32;
      ints[listed + LISTED.addressHigh] = address / 2 ** 32;
    }
    ints[CODE.address / 4] = "stages" in job ? kernels.length : 0;
    this.#job = job;
    return true;
  }

  #publishTasks(tasks: number): void {
    const control = this.#memory.ints;
    // Before any counter is set, since a worker that is late from the last job may then start on this one.
    for (let thread = 0; thread < this.threads; thread++) control[scratchAddress(thread) / 4 + KEPT.list] = 0;
    Atomics.store(control, CONTROL.unfinished, tasks);
    for (let thread = 0; thread < this.threads; thread++) {
      const share = scratchAddress(thread) / 4;
      const end = this.#shareStart(thread + 1, tasks);
      control[share + SHARE.end] = end;
      Atomics.store(control, share + SHARE.unclaimed, end - this.#shareStart(thread, tasks));
    }
    Atomics.add(control, CONTROL.epoch, 1);
    if (Atomics.load(control, CONTROL.sleepers) > 0) Atomics.notify(control, CONTROL.epoch, tasks - 1);
  }

  #shareStart(thread: number, tasks: number): number {
    return Math.ceil((tasks * thread) / this.threads);
  }

  #awaitWorkers(): void {
    const control = this.#memory.ints;
    const deadline = this.#platform.canBlock ? performance.now() + this.#spinMilliseconds : Number.POSITIVE_INFINITY;
    do {
      for (let i = 0; i < 256; i++) if (Atomics.load(control, CONTROL.unfinished) === 0) return;
    } while (performance.now() < deadline);

    Atomics.store(control, CONTROL.mainSleeps, 1);
    for (let left: number; ; Atomics.wait(control, CONTROL.unfinished, left)) {
      left = Atomics.load(control, CONTROL.unfinished);
      if (left === 0) break;
    }
    Atomics.store(control, CONTROL.mainSleeps, 0);
  }

  #takeWorkerError(): Error | undefined {
    const { ints, bytes } = this.#memory;
    const length = ints[CONTROL.failed] - 1;
    if (length < 0) return undefined;
    ints[CONTROL.failed] = 0;
    return new Error(new TextDecoder().decode(bytes.slice(ERROR_TEXT.address, ERROR_TEXT.address + length)));
  }

  #startWorkers(): void {
    const { wasm: memory, wide } = this.#memory;
    const shared = { memory, wide, ...this.#code, spinMilliseconds: this.#spinMilliseconds };
    const onError = (message: string): void => {
      this.failure ??= `a worker could not start: ${message}`;
    };
    this.#stoppers = [];
    try {
      for (let thread = 1; thread < this.threads; thread++) {
        const data = { ...shared, claimLoop: this.#claimLoop, thread, scratch: scratchAddress(thread) };
        this.#stoppers.push(this.#platform.startWorker(WORKER_SOURCE, data, onError));
      }
    } catch (error) {
      onError(error instanceof Error ? error.message : String(error));
    }
  }
}
