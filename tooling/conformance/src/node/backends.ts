import { findAdapter, rewriteShaders, testBackendOptions, useSoftwareAdapter, withFastMath } from "@kindling/adapters";
import type { CpuBackendOptions } from "@kindling/backend-cpu";
import type { WebGpuBackend } from "@kindling/backend-webgpu";
import type { Backend } from "@kindling/tensor";

/** How to start each device that cases can run on. */
export const BACKENDS: Readonly<Record<string, (options?: CpuBackendOptions) => Promise<Backend>>> = {
  cpu: async (options) => (await import("@kindling/backend-cpu")).createCpuBackend(options),
  webgpu: startWebGpu,
  async "fast-math"(): Promise<Backend> {
    const backend = await startWebGpu();
    rewriteShaders(backend.gpuDevice, withFastMath);
    return backend;
  },
  reference: async () => (await import("@kindling/kernel-suite")).referenceBackend(),
};

/** A hardware GPU if there is one, or else the software adapter that the environment names, or else SwiftShader. */
async function startWebGpu(): Promise<WebGpuBackend> {
  const { createWebGpuBackend } = await import("@kindling/backend-webgpu");
  if (process.env.VK_ICD_FILENAMES || process.env.VK_DRIVER_FILES) return createWebGpuBackend(testBackendOptions);
  try {
    return await createWebGpuBackend();
  } catch {
    if (findAdapter("swiftshader")) useSoftwareAdapter("swiftshader");
    return createWebGpuBackend(testBackendOptions);
  }
}
