import type { Kind, Sizes, Workload } from "./workloads.ts";

export type Device = "cpu" | "webgpu";

/** One workload, set up in one library, with its inputs already on the device. */
export interface Job {
  /** Queues one step. */
  step(): void | Promise<void>;
  /** Waits until the device has finished every step, and gives the latest loss if there is one. */
  finish(): Promise<number | undefined>;
}

export type Builders = { [K in Kind]?: (sizes: Sizes[K]) => Promise<Job> };

/** What one warm step asks of the device. */
export interface StepCost {
  /** GPU dispatches, or CPU kernels. */
  dispatches: number;
  /** The sizes of the buffers that each kernel reads or writes, summed over the kernels. */
  kernelBytes: number;
  /** The time in JavaScript and the driver: all but the kernels' own. */
  hostMs: number;
  submits?: number;
  readbacks?: number;
  uploadedBytes?: number;
}

/** Where a library runs. */
export interface Setup {
  device: Device;
  threads?: number;
  /** Whether Kindling may use machine code, or the one instruction set that it may. "avx2" binds PyTorch too. */
  native?: boolean | "avx2" | "avx512";
  /** Whether products run in float16, with loss scaling. */
  mixed?: boolean;
  /** Whether Kindling's models take their steps through `replay`. */
  replay?: boolean;
  /** More of Dawn's toggles. */
  dawnToggles?: readonly string[];
}

export interface Library {
  builders: Builders;
  /** The device, in words. */
  description?: string;
  costOf?(job: Job): Promise<StepCost>;
  /** Given by a library that does not itself report the GPU's errors. */
  gpu?: GPUDevice;
}

/** What the module behind each contestant exports. */
export interface LibraryModule {
  start(setup: Setup): Promise<Library>;
}

export function buildJob<K extends Kind>({ builders }: Library, { kind, sizes }: Workload<K>): Promise<Job> {
  const builder = builders[kind];
  if (!builder) throw new Error("not written for this library");
  return builder(sizes);
}
