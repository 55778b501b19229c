export { createWebGpuBackend } from "./device/create-backend.ts";
export type { WebGpuKernelSource } from "./kernels/custom.ts";
export type { WebGpuBackend, WebGpuOptions } from "./public-types.ts";
export type { WebGpuCounters } from "./runtime/counters.ts";
