import type { Kind, Sizes } from "./workloads.ts";

export type Device = "cpu" | "webgpu";

/** One workload, set up in one library, with its inputs already on the device. */
export interface Job {
  /** Queues one step. */
  step(): void | Promise<void>;
  /** Waits until the device has finished every step, and gives the latest loss if there is one. */
  finish(): Promise<number | undefined>;
}

export type Builders = { [K in Kind]?: (sizes: Sizes[K]) => Promise<Job> };

export interface Library {
  builders: Builders;
  /** Given by a library that does not itself report the GPU's errors. */
  gpu?: GPUDevice;
}

/** What the module behind each contestant exports. */
export interface LibraryModule {
  start(device: Device): Promise<Library>;
}
