import type { CpuBackendOptions } from "@kindling/backend-cpu";
import type { WebGpuBackend, WebGpuOptions } from "@kindling/backend-webgpu";
import type { Backend } from "@kindling/tensor";

// Each backend is imported when it is first needed, so that a page downloads only the one it runs on.

export type GpuDevice = NonNullable<WebGpuOptions["device"]>;

export async function startCpu(options?: CpuBackendOptions): Promise<Backend> {
  const { createCpuBackend } = await import("@kindling/backend-cpu");
  return createCpuBackend(options);
}

export async function startGpu(options: WebGpuOptions): Promise<WebGpuBackend> {
  const { createWebGpuBackend } = await import("@kindling/backend-webgpu");
  return createWebGpuBackend(options);
}

/** Why there is no hardware GPU. A backend's `reason` is its message without the advice on its own options. */
export function explainNoGpu(error: Error & { reason?: string }): string {
  return error.reason ?? error.message;
}
