export { type CpuBackendOptions, createCpuBackend } from "./create-backend.ts";
export type { CpuKernelSource } from "./kernel-source.ts";
