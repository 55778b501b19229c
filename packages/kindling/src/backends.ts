import type { CpuBackendOptions } from "@kindling/backend-cpu";
import type { WebGpuOptions } from "@kindling/backend-webgpu";
import type { Backend } from "@kindling/tensor";

export type GpuDevice = NonNullable<WebGpuOptions["device"]>;

/** A page downloads only the backend that it runs on. That for WebGPU sees to this itself, once it has found a GPU. */
export async function startCpu(options?: CpuBackendOptions): Promise<Backend> {
  const { createCpuBackend } = await import("@kindling/backend-cpu");
  return createCpuBackend(options);
}

/** Why there is no hardware GPU. A backend's `reason` is its message without the advice on its own options. */
export function explainNoGpu(error: Error & { reason?: string }): string {
  return error.reason ?? error.message;
}
