import type {
  Allocation,
  AttentionProblem,
  Backend,
  BackendInfo,
  BackendLimits,
  Executable,
  MemoryUsage,
  Plan,
  SplittableKernel,
} from "@kindling/graph";
import { loadKernels } from "#load-kernels";
import { CACHE_LINE } from "./codegen/memory-map.ts";
import type { Target } from "./codegen/target.ts";
import { split } from "./kernels/partition-kernel.ts";
import { specialised } from "./kernels/specialised.ts";
import type { Platform } from "./platform/platform.ts";
import { CpuExecutable } from "./runtime/executable.ts";
import type { HeapAllocation } from "./runtime/heap.ts";
import { Host } from "./runtime/host.ts";
import { addressOf } from "./runtime/machine.ts";
import type { InstructionSet } from "./x86/instructions.ts";

/** Nothing binds buffers here; this only keeps a fused kernel's streams within what prefetchers follow. */
const MAX_BUFFERS = 24;
const NO_BFLOAT16 =
  'it takes machine code with AVX512-BF16; "mixed-bfloat16" rounds the same without, and is no faster';
const NO_FMA = "it takes a processor with FMA, and an engine with relaxed SIMD, such as Node or Chrome";

export class CpuBackend implements Backend {
  readonly device = "cpu";
  readonly hasRoutines = true;
  readonly limits: BackendLimits;
  readonly whileCompiling: Platform["whileCompiling"];
  readonly #platform: Platform;
  #description: string | undefined;
  #running: Host | undefined;

  constructor(platform: Platform, target: Target, native: boolean | InstructionSet = false) {
    this.#platform = platform;
    this.whileCompiling = platform.whileCompiling;
    this.#running = new Host(platform, target, native);
    this.limits = { maxBuffers: MAX_BUFFERS, maxBytes: this.#running.heap.capacity, alignment: CACHE_LINE };
  }

  get info(): BackendInfo {
    const { targets, pool, whyNotNative } = this.#host.machine;
    const target = targets.portable;
    const platform = this.#platform;
    const whyOneThread =
      platform.cores === 1 ? "there is one core, or a CPU quota of less than two" : "the `threads` option is 1";
    const noThreads = pool.failure ?? platform.whyNoThreads ?? (target.threads === 1 ? whyOneThread : undefined);
    this.#description ??= platform.describeProcessor();
    return {
      description: targets.native ? `${this.#description}, with ${targets.native.machineCode}` : this.#description,
      threads: pool.failure ? 1 : target.threads,
      float16: false,
      features: {
        simd: { enabled: true },
        fma: target.relaxedSimd ? { enabled: true } : { enabled: false, reason: NO_FMA },
        native: whyNotNative ? { enabled: false, reason: whyNotNative } : { enabled: true },
        bfloat16: targets.native?.bfloat16 ? { enabled: true } : { enabled: false, reason: NO_BFLOAT16 },
        threads: noThreads ? { enabled: false, reason: noThreads } : { enabled: true },
      },
    };
  }

  allocate(bytes: number): Allocation {
    return this.#host.allocate(bytes);
  }

  free(allocation: Allocation): void {
    this.#running?.packedWeights.forget(allocation);
    this.#running?.heap.free(allocation as HeapAllocation);
  }

  write(allocation: Allocation, data: Float32Array | Int32Array, byteOffset = 0): void {
    this.#host.packedWeights.forget(allocation);
    const { ints, floats } = this.#host.machine.memory;
    (data instanceof Int32Array ? ints : floats).set(data, firstWord(allocation, byteOffset, data.byteLength));
  }

  async read(allocation: Allocation, byteOffset: number, bytes: number, spare?: ArrayBuffer): Promise<ArrayBuffer> {
    const copy = this.readSync(allocation, byteOffset, bytes, spare);
    return this.#catchUp()?.then(() => copy) ?? copy;
  }

  readSync(allocation: Allocation, byteOffset: number, bytes: number, spare?: ArrayBuffer): ArrayBuffer {
    const start = firstWord(allocation, byteOffset, bytes);
    const copy = spare ?? new ArrayBuffer(bytes);
    new Int32Array(copy).set(this.#host.machine.memory.ints.subarray(start, start + bytes / 4));
    return copy;
  }

  async synchronize(): Promise<void> {
    // Every run has finished by the time it returns.
    await this.#catchUp();
  }

  split(kernel: SplittableKernel): number {
    return split(kernel, this.#host.machine.targets);
  }

  fuses(problem: AttentionProblem): boolean {
    const { native, portable } = this.#host.machine.targets;
    return specialised?.fusesAttention(problem, native ?? portable) ?? false;
  }

  get lacksKernels(): boolean {
    return specialised === undefined;
  }

  prepare(plan: Plan): Executable {
    return new CpuExecutable(this.#host, plan);
  }

  memory(): MemoryUsage {
    const { heap, size, fixedBytes } = this.#host;
    return {
      usedBytes: fixedBytes + heap.usedBytes,
      peakBytes: fixedBytes + heap.peakBytes,
      reservedBytes: size,
    };
  }

  resetPeak(): void {
    const { heap } = this.#host;
    heap.peakBytes = heap.usedBytes;
  }

  dispose(): void {
    this.#running?.machine.dispose();
    this.#running = undefined;
  }

  /**
   * A page may import an op after the backend has started. Its kernels then come in while the program awaits the device,
   * so that which steps use them follows from the program, and not from the network.
   */
  #catchUp(): Promise<void> | undefined {
    return loadKernels()?.then(() => this.#running?.forgetPrepared());
  }

  get #host(): Host {
    if (!this.#running) throw new Error("the CPU backend has been disposed");
    return this.#running;
  }
}

function firstWord(allocation: Allocation, byteOffset: number, bytes: number): number {
  if (!(byteOffset >= 0 && bytes >= 0 && byteOffset + bytes <= allocation.bytes) || byteOffset % 4 || bytes % 4) {
    throw new RangeError(
      `${bytes} bytes at ${byteOffset} are not whole elements of an allocation of ${allocation.bytes}`,
    );
  }
  return (addressOf(allocation) + byteOffset) / 4;
}
