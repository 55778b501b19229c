import { type SoftwareAdapter, testBackendOptions, useSoftwareAdapter } from "@kindling/adapters";
import { createWebGpuBackend, type WebGpuBackend, type WebGpuOptions } from "@kindling/backend-webgpu";
import { useBackend } from "../../src/index.ts";

/** Makes a software adapter the default device. */
export async function useGpu(adapter: SoftwareAdapter, options: WebGpuOptions = {}): Promise<WebGpuBackend> {
  useSoftwareAdapter(adapter);
  const backend = await createWebGpuBackend({ ...testBackendOptions, ...options });
  useBackend(backend);
  return backend;
}

/** Dawn can crash if an instance is collected before its devices. */
const instances: GPU[] = [];

/** A device as a user would bring it. */
export async function ownDevice(
  adapter: SoftwareAdapter,
  { limits = "default", features = [] }: { limits?: "default" | "adapter"; features?: GPUFeatureName[] } = {},
): Promise<GPUDevice> {
  useSoftwareAdapter(adapter);
  const { create } = await import("webgpu");
  instances.unshift(create([`enable-dawn-features=${testBackendOptions.dawnToggles}`]));
  const found = await instances[0].requestAdapter();
  const { maxBufferSize, maxStorageBufferBindingSize, maxStorageBuffersPerShaderStage } = found.limits;
  const raised = { maxBufferSize, maxStorageBufferBindingSize, maxStorageBuffersPerShaderStage };
  return found.requestDevice({ requiredFeatures: features, requiredLimits: limits === "adapter" ? raised : {} });
}

/** What some work adds to the backend's counters. */
export async function costOf(backend: WebGpuBackend, work: () => unknown) {
  const before = backend.counters();
  await work();
  return Object.fromEntries(Object.entries(backend.counters()).map(([name, count]) => [name, count - before[name]]));
}
