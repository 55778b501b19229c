import type { Allocation } from "@kindling/graph";
import { scratchAddress } from "../codegen/memory-map.ts";
import type { Target } from "../codegen/target.ts";
import { generateLibrary } from "../kernels/contract/library.ts";
import type { Platform } from "../platform/platform.ts";
import { Heap, type HeapAllocation } from "./heap.ts";
import { KernelCache } from "./kernel-cache.ts";
import { LinearMemory } from "./linear-memory.ts";
import { ThreadPool } from "./thread-pool.ts";

/** Everything that kernels run on. */
export class Machine {
  readonly target: Target;
  readonly memory: LinearMemory;
  readonly heap: Heap;
  readonly kernels: KernelCache;
  readonly pool: ThreadPool;
  /** The bytes below the heap: the fixed areas and every thread's scratch. */
  readonly fixedBytes: number;

  constructor(platform: Platform, target: Target) {
    const library = generateLibrary(target);
    this.target = target;
    this.fixedBytes = scratchAddress(target.threads);
    this.memory = new LinearMemory(this.fixedBytes, target.sharedMemory);
    this.heap = new Heap(this.memory, this.fixedBytes);
    this.kernels = new KernelCache(this.memory.wasm, library);
    this.pool = new ThreadPool(platform, this.memory, library, target.threads);
  }
}

export function addressOf(allocation: Allocation): number {
  const { block, address } = allocation as HeapAllocation;
  if (!block) throw new Error("this CPU memory has been freed, or belongs to another device");
  return address;
}

/** A piece of a plan that is ready to run. */
export interface Launch {
  /** The position in the plan of the kernel that it belongs to. */
  readonly position: number;
  run(allocations: readonly Allocation[], numbers: Int32Array): void;
}
