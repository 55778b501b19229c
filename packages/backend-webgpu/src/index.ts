export { createWebGpuBackend, type WebGpuOptions } from "./device/create-backend.ts";
export type { WebGpuKernelSource } from "./kernels/custom.ts";
export type { WebGpuBackend } from "./runtime/backend.ts";
export type { WebGpuCounters } from "./runtime/counters.ts";

// WebGPU's types are in the DOM library of recent compilers, where `@webgpu/types` would collide with them.
// This merges with either, and stands in for them in a project that has neither.
declare global {
  interface GPUDevice {
    destroy(): void;
  }
}
