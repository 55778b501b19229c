import {
  type Allocation,
  type Backend,
  type BackendInfo,
  type BackendLimits,
  type ContractKernel,
  type Executable,
  type LoopKernel,
  type MemoryUsage,
  OutOfMemoryError,
  type Plan,
  type RunReport,
} from "@kindling/graph";
import { checkKernel } from "./check-kernel.ts";
import { runKernel } from "./kernels.ts";
import { check, type Machine, POISON, type Words, wordsOf } from "./memory.ts";

export interface ReferenceOptions {
  /** `"cpu"` by default. */
  readonly device?: string;
  readonly limits?: Partial<BackendLimits>;
  /** The most bytes that may be allocated at once. */
  readonly capacity?: number;
  /** Whether contractions may run in float16; false by default. */
  readonly float16?: boolean;
  /** What `split` returns; 1 by default. */
  readonly split?: number | ((kernel: LoopKernel | ContractKernel) => number);
  /** Whether `fma` skips the rounding of its product; true by default. */
  readonly fusedMultiplyAdd?: boolean;
}

/** An interpreter that defines what kernels mean, and throws on any misuse of the IR or of memory. */
export function referenceBackend(options: ReferenceOptions = {}): Backend & Required<Pick<Backend, "readSync">> {
  return new ReferenceBackend(options);
}

class ReferenceBackend implements Backend {
  readonly device: string;
  readonly info: BackendInfo;
  readonly limits: BackendLimits;
  readonly #options: ReferenceOptions;
  readonly #live = new WeakMap<Allocation, Words>();
  #usedBytes = 0;
  #peakBytes = 0;

  constructor(options: ReferenceOptions) {
    this.#options = options;
    this.device = options.device ?? "cpu";
    this.info = { description: "reference interpreter", float16: options.float16 ?? false, features: {} };
    this.limits = { maxBuffers: 8, maxBytes: 2 ** 30, alignment: 16, ...options.limits };
  }

  allocate(bytes: number): Allocation {
    check(bytes >= 4 && bytes % 4 === 0, `cannot allocate ${bytes} bytes: not a positive multiple of 4`);
    if (bytes > this.limits.maxBytes || this.#usedBytes + bytes > (this.#options.capacity ?? Infinity)) {
      throw new OutOfMemoryError(`cannot allocate ${bytes} bytes with ${this.#usedBytes} in use`);
    }
    const [allocation, words] = [{ bytes }, wordsOf(new ArrayBuffer(bytes))];
    words.i32.fill(POISON);
    this.#live.set(allocation, words);
    this.#usedBytes += bytes;
    this.#peakBytes = Math.max(this.#peakBytes, this.#usedBytes);
    return allocation;
  }

  free(allocation: Allocation): void {
    this.#range(allocation, 0, allocation.bytes).i32.fill(POISON);
    this.#live.delete(allocation);
    this.#usedBytes -= allocation.bytes;
  }

  write(allocation: Allocation, data: Float32Array | Int32Array, byteOffset = 0): void {
    this.#range(allocation, byteOffset, data.byteLength).i32.set(
      new Int32Array(data.buffer, data.byteOffset, data.length),
    );
  }

  async read(allocation: Allocation, byteOffset: number, bytes: number): Promise<ArrayBuffer> {
    return this.readSync(allocation, byteOffset, bytes);
  }

  readSync(allocation: Allocation, byteOffset: number, bytes: number): ArrayBuffer {
    return this.#range(allocation, byteOffset, bytes).i32.slice().buffer;
  }

  async synchronize(): Promise<void> {}

  split(kernel: LoopKernel | ContractKernel): number {
    const { split = 1 } = this.#options;
    return typeof split === "number" ? split : split(kernel);
  }

  prepare(plan: Plan): Executable {
    for (const [i, kernel] of plan.kernels.entries()) {
      explained(
        () => checkKernel(kernel, plan, this),
        () => `invalid ${kernel.kind} kernel ${i}`,
      );
    }
    let disposed = false;
    return {
      run: (allocations, numbers, report) => {
        check(!disposed, "a disposed plan was run");
        this.#run(plan, allocations, numbers, report);
      },
      dispose: () => {
        disposed = true;
      },
    };
  }

  memory(): MemoryUsage {
    return { usedBytes: this.#usedBytes, peakBytes: this.#peakBytes, reservedBytes: this.#usedBytes };
  }

  resetPeak(): void {
    this.#peakBytes = this.#usedBytes;
  }

  dispose(): void {}

  #run(plan: Plan, allocations: readonly Allocation[], numbers: Int32Array, report: RunReport): void {
    check(new Set(allocations).size === allocations.length, "a run's allocations must be distinct");
    check(numbers.length >= plan.numberCount, `a run needs ${plan.numberCount} numbers, not ${numbers.length}`);
    let fault: Error | undefined;
    const machine: Machine = {
      buffers: plan.buffers.map(({ allocation, byteOffset, bytes }) =>
        this.#range(allocations[allocation], byteOffset, bytes),
      ),
      numbers: wordsOf(numbers.buffer, numbers.byteOffset, numbers.byteLength),
      fusedMultiplyAdd: this.#options.fusedMultiplyAdd ?? true,
      fault: (site, value, detail) => {
        fault ??= report.fault(site, value, detail);
      },
    };
    for (const [i, kernel] of plan.kernels.entries()) {
      if (fault && i >= (report.commitFrom ?? Infinity)) break;
      const start = performance.now();
      explained(
        () => runKernel(kernel, machine),
        () => `${kernel.kind} kernel ${i} (${report.describe(i)})`,
      );
      report.time?.(i, performance.now() - start);
    }
    if (fault) throw fault;
  }

  #range(allocation: Allocation, byteOffset: number, bytes: number): Words {
    const words = this.#live.get(allocation);
    check(words !== undefined, "the allocation was freed, or is not this backend's");
    const inside = byteOffset >= 0 && byteOffset + bytes <= allocation.bytes;
    check(inside && byteOffset % 4 === 0 && bytes % 4 === 0, `bad range ${byteOffset}+${bytes} of ${allocation.bytes}`);
    return wordsOf(words.i32.buffer, byteOffset, bytes);
  }
}

function explained(action: () => void, where: () => string): void {
  try {
    action();
  } catch (cause) {
    throw new Error(`${where()}: ${cause instanceof Error ? cause.message : cause}`, { cause });
  }
}
