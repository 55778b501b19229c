/// <reference types="@webgpu/types" preserve="true" />
export { createWebGpuBackend, type WebGpuOptions } from "./create-backend.ts";
export type { WebGpuKernelSource } from "./kernels/custom.ts";
export type { WebGpuBackend } from "./runtime/backend.ts";
export type { WebGpuCounters } from "./runtime/gpu.ts";
