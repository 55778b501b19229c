import type { Allocation } from "@kindling/graph";
import { WORKSPACE } from "../codegen/kernel-builder.ts";
import { scratchAddress } from "../codegen/memory-map.ts";
import type { Target } from "../codegen/target.ts";
import { generateLibrary } from "../kernels/contract/library.ts";
import type { Targets } from "../kernels/partition-kernel.ts";
import type { NativeTier, Platform } from "../platform/platform.ts";
import { encodeModule } from "../wasm/module.ts";
import type { InstructionSet } from "../x86/instructions.ts";
import type { HeapAllocation } from "./heap.ts";
import { KernelCache, webAssemblyTier } from "./kernel-cache.ts";
import { LinearMemory } from "./linear-memory.ts";
import { ThreadPool } from "./thread-pool.ts";

/** Everything that kernels run on, over one memory. */
export class Machine {
  readonly targets: Targets;
  readonly native: NativeTier | undefined;
  /** Why there is no machine code, if there is none. */
  readonly whyNotNative: string | undefined;
  readonly memory: LinearMemory;
  readonly kernels: KernelCache;
  readonly pool: ThreadPool;

  constructor(platform: Platform, target: Target, native: boolean | InstructionSet) {
    this.memory = new LinearMemory(scratchAddress(target.threads), target);
    const library = encodeModule(generateLibrary(target), target);
    let tier: NativeTier | undefined;
    try {
      if (!native) throw new Error("the `native` option is false");
      tier = platform.startNativeTier(this.memory, target, native === true ? undefined : native);
    } catch (error) {
      if (typeof native === "string") throw error;
      this.whyNotNative = (error as Error).message;
    }
    this.native = tier;
    this.targets = { portable: target, native: tier?.target };
    this.kernels = new KernelCache([webAssemblyTier(target, this.memory.wasm, library), ...(tier ? [tier] : [])]);
    this.pool = new ThreadPool(platform, this.memory, { library, connection: tier?.connection }, target);
  }

  dispose(): void {
    this.pool.dispose();
    this.kernels.clear();
  }
}

export function addressOf(allocation: Allocation): number {
  const { chunk, address } = allocation as HeapAllocation;
  // Testing its truth would fetch the chunk from memory.
  if (chunk === undefined) throw new Error("this CPU memory has been freed, or belongs to another device");
  return address;
}

/**
 * Runs a kernel, or a piece of one. It is given the address of each of the kernel's buffers at its `slotOf`, the
 * kernel's numbers, and the allocations of the whole run.
 */
export type Launch = (addresses: number[], numbers: Int32Array, allocations: readonly Allocation[]) => void;

/** The workspace comes first. */
export function slotOf(buffer: number): number {
  return buffer - WORKSPACE.buffer;
}

export function inTurn(launches: readonly Launch[]): Launch {
  if (launches.length === 1) return launches[0];
  return (addresses, numbers, allocations) => {
    for (let i = 0; i < launches.length; i++) launches[i](addresses, numbers, allocations);
  };
}
