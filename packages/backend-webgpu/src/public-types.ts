// Users compile against these, with or without WebGPU's types, so nothing here may name one of those.
import type { Backend } from "@kindling/graph";
import type { WebGpuCounters } from "./runtime/counters.ts";

/** `GPUDevice` in a program that has it, from the DOM library or from `@webgpu/types`. */
export type GpuDevice = typeof globalThis extends { GPUDevice: { prototype: infer Device } }
  ? Device
  : { readonly lost: Promise<unknown>; destroy(): void };

export interface WebGpuOptions {
  /** A device of your own, which is used with the features and limits it has and is never destroyed. */
  readonly device?: GpuDevice;
  /** The most memory that tensors may hold at once, in bytes. By default the device decides. */
  readonly memoryLimit?: number;
  /** Accept an adapter that runs on the CPU. It is far slower than the `"cpu"` backend, and only good for tests. */
  readonly allowSoftware?: boolean;
  /** Ask for all that the adapter offers (the default), or keep to the limits that every device has. */
  readonly limits?: "adapter" | "default";
  /** In Node, more of Dawn's toggles to enable. */
  readonly dawnToggles?: readonly string[];
}

/** The `"webgpu"` device. */
export interface WebGpuBackend extends Backend {
  /** The device that kernels run on. */
  readonly gpuDevice: GpuDevice;
  /** A copy of the counts so far. Queued work is counted once it has been encoded or submitted. */
  counters(): WebGpuCounters;
}
