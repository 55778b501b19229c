import type { Allocation, Backend, Call, LoopKernel, PlanBuffer } from "@kindling/graph";
import type { Target } from "../codegen/target.ts";
import type { Tier } from "../runtime/kernel-cache.ts";
import type { LinearMemory } from "../runtime/linear-memory.ts";
import type { InstructionSet } from "../x86/instructions.ts";

/** Runs one task of the machine code at `address`. */
export type Enter = (address: number, task: number, argumentList: number, scratch: number) => void;

/** What a worker needs to make its own `Enter`. */
export interface Connection {
  /** The path of koffi. */
  readonly addon: string;
  readonly systemLibrary: string | null;
  readonly entry: number;
  readonly types: string[];
}

export interface NativeTier extends Tier {
  readonly connection: Connection;
  /** Whether a kernel's gathers are safe in machine code. */
  gathersInside(kernel: LoopKernel, bytesOf: (buffer: number) => number): boolean;
  /** Gives what each run of a plan must call first. It throws if a kernel would leave its allocations. */
  extentCheck(
    calls: readonly Call[],
    buffers: readonly PlanBuffer[],
  ): (allocations: readonly Allocation[], numbers: Int32Array) => void;
}

/** What kernels call on a worker. */
export interface WorkerCode {
  readonly library: Uint8Array<ArrayBuffer>;
  readonly connection?: Connection;
}

/** What a worker needs to join a pool. */
export interface WorkerData extends WorkerCode {
  readonly memory: WebAssembly.Memory;
  /** Whether the memory counts its pages in bigints. */
  readonly wide: boolean;
  readonly claimLoop: Uint8Array<ArrayBuffer>;
  readonly thread: number;
  /** The address of this thread's scratch. */
  readonly scratch: number;
  readonly spinMilliseconds: number;
}

/** What differs between Node and browsers. */
export interface Platform {
  readonly cores: number;
  /** The processor, in words. */
  describeProcessor(): string;
  /** Why there can be no threads, if so. */
  readonly whyNoThreads?: string;
  /** Whether the calling thread may `Atomics.wait`. */
  readonly canBlock: boolean;
  /** Whether workers start only once the calling thread yields, so that they must be asked for early. */
  readonly startsWorkersLate: boolean;
  /** Turns relaxed SIMD on, where it is off and can be. */
  enableRelaxedSimd(): void;
  readonly whileCompiling?: Backend["whileCompiling"];
  /** Starts the widest instruction set that works, or the one that is asked for. It throws the reason if none does. */
  startNativeTier(memory: LinearMemory, portable: Target, wanted?: InstructionSet): NativeTier;
  /** Calls `source`, the text of a function, with `data` on a new thread. Returns a way to stop it. */
  startWorker(source: string, data: WorkerData, onError: (message: string) => void): () => void;
}
