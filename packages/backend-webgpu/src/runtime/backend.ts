import {
  type Allocation,
  type AttentionProblem,
  type BackendInfo,
  type BackendLimits,
  type Executable,
  type Kernel,
  type MemoryUsage,
  oncePerKernel,
  type Plan,
  type RunReport,
  type SplittableKernel,
} from "@kindling/graph";
import type { Capabilities } from "../device/capabilities.ts";
import { fusesAttention } from "../kernels/attention/attention.ts";
import { partsFor } from "../kernels/launches.ts";
import { mostWork, type Target } from "../kernels/target.ts";
import type { WebGpuBackend } from "../public-types.ts";
import type { WebGpuCounters } from "./counters.ts";
import { DeviceQueue } from "./device-queue.ts";
import { DispatchList } from "./dispatch-list.ts";
import { Gpu } from "./gpu.ts";
import { Heap, type SlabRange } from "./heap.ts";
import { KernelDispatches } from "./kernel-dispatches.ts";
import { Pipelines } from "./pipelines.ts";

export class DeviceBackend implements WebGpuBackend {
  readonly device = "webgpu";
  readonly gpuDevice: GPUDevice;
  readonly info: BackendInfo;
  readonly limits: BackendLimits;
  readonly #target: Target;
  readonly #ownsDevice: boolean;
  readonly #gpu: Gpu;
  readonly #heap: Heap;
  readonly #prepareKernel: (kernel: Kernel) => KernelDispatches;
  readonly #queue: DeviceQueue;

  constructor(
    device: GPUDevice,
    { info, limits, target }: Capabilities,
    options: { memoryLimit: number; ownsDevice: boolean },
  ) {
    this.gpuDevice = device;
    this.info = info;
    this.limits = limits;
    this.#target = target;
    this.#ownsDevice = options.ownsDevice;
    this.#gpu = new Gpu(device);
    this.#heap = new Heap(limits, options.memoryLimit);
    const pipelines = new Pipelines(this.#gpu);
    this.#prepareKernel = oncePerKernel((kernel) => new KernelDispatches(kernel, target, pipelines));
    this.#queue = new DeviceQueue(this.#gpu, pipelines, target.slabBytes, mostWork(target));
  }

  allocate(bytes: number): Allocation {
    return this.#heap.allocate(bytes);
  }

  /** The range may be handed out again at once, since whatever uses it next is queued behind its last use. */
  free(allocation: Allocation): void {
    this.#heap.free(allocation as SlabRange);
  }

  write(allocation: Allocation, data: Float32Array | Int32Array, byteOffset = 0): void {
    checkRange(allocation, byteOffset, data.byteLength);
    if (data.length === 0) return;
    for (const [start, end] of this.#slabBySlab(byteOffset, data.byteLength)) {
      this.#queue.write(allocation as SlabRange, data.subarray(start / 4, end / 4), byteOffset + start);
    }
  }

  async read(allocation: Allocation, byteOffset: number, bytes: number): Promise<ArrayBuffer> {
    checkRange(allocation, byteOffset, bytes);
    const read = ([start, end]: [number, number]): Promise<ArrayBuffer> =>
      this.#queue.read(allocation as SlabRange, byteOffset + start, end - start);
    const pieces = this.#slabBySlab(byteOffset, bytes).map(read);
    if (pieces.length === 1) return pieces[0];
    const whole = new Uint8Array(bytes);
    let at = 0;
    for (const piece of await Promise.all(pieces)) {
      whole.set(new Uint8Array(piece), at);
      at += piece.byteLength;
    }
    return whole.buffer;
  }

  synchronize(): Promise<void> {
    return this.#queue.synchronize();
  }

  hasSucceeded(): Promise<boolean> {
    return this.#queue.hasSucceeded();
  }

  setApart(): () => Promise<Error | undefined> {
    return this.#queue.setApart();
  }

  split(kernel: SplittableKernel): number {
    return partsFor(kernel, this.#target);
  }

  fuses(problem: AttentionProblem): boolean {
    return fusesAttention(problem, this.#target);
  }

  prepare(plan: Plan): Executable {
    const list = new DispatchList(plan, this.#target, this.#prepareKernel);
    if (this.#heap.slabCount <= 1) list.dispatchesFor([]);
    return {
      run: (allocations: readonly Allocation[], numbers: Int32Array, report: RunReport): void =>
        this.#run(list, allocations as readonly SlabRange[], numbers, report),
      // A list holds no device memory, and its pipelines belong to the cache.
      dispose: (): void => {},
    };
  }

  memory(): MemoryUsage {
    const { usedBytes, peakBytes } = this.#heap;
    // Slabs grow only when queued work reaches them.
    return { usedBytes, peakBytes, reservedBytes: Math.max(usedBytes, this.#queue.reservedBytes) };
  }

  resetPeak(): void {
    this.#heap.peakBytes = this.#heap.usedBytes;
  }

  counters(): WebGpuCounters {
    return { ...this.#gpu.counters };
  }

  dispose(): void {
    this.#queue.dispose();
    if (this.#ownsDevice) this.gpuDevice.destroy();
  }

  /** Cuts a transfer where it passes from one slab to the next. An allocation that does so starts a slab. */
  #slabBySlab(byteOffset: number, bytes: number): [start: number, end: number][] {
    const { slabBytes } = this.#target;
    const pieces: [number, number][] = [];
    let start = 0;
    for (let end = slabBytes - (byteOffset % slabBytes); end < bytes; end += slabBytes) {
      pieces.push([start, end]);
      start = end;
    }
    return [...pieces, [start, bytes]];
  }

  #run(list: DispatchList, allocations: readonly SlabRange[], numbers: Int32Array, report: RunReport): void {
    const scratch: SlabRange[] = [];
    try {
      for (const bytes of list.scratchBytes) scratch.push(this.#heap.allocate(bytes));
      this.#queue.run(list, scratch.length > 0 ? [...scratch, ...allocations] : allocations, numbers, report);
    } finally {
      for (const range of scratch) this.#heap.free(range);
    }
  }
}

/** A transfer past an allocation's end would reach its neighbours, and a misaligned one would void a submit. */
function checkRange(allocation: Allocation, byteOffset: number, bytes: number): void {
  if (
    byteOffset % 4 === 0 &&
    bytes % 4 === 0 &&
    Math.min(byteOffset, bytes) >= 0 &&
    byteOffset + bytes <= allocation.bytes
  )
    return;
  throw new RangeError(
    `webgpu: ${bytes} bytes at ${byteOffset} are not whole elements of an allocation of ${allocation.bytes}`,
  );
}
