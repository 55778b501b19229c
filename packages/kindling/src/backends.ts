import type { WebGpuBackend, WebGpuOptions } from "@kindling/backend-webgpu";
import type { Backend } from "@kindling/tensor";

// Each backend is imported when it is first needed, so that a page downloads only the one it runs on.

export type GpuDevice = NonNullable<WebGpuOptions["device"]>;

export async function startCpu(threads?: number): Promise<Backend> {
  const { createCpuBackend } = await import("@kindling/backend-cpu");
  return createCpuBackend({ threads });
}

export async function startGpu(options: WebGpuOptions): Promise<WebGpuBackend> {
  const { createWebGpuBackend } = await import("@kindling/backend-webgpu");
  return createWebGpuBackend(options);
}

/** Why there is no hardware GPU, with the backend's advice put in the terms of `init`. */
export function explainNoGpu(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return message.replace(/^webgpu: /, "").replace("pass allowSoftware: true", 'ask for the device "webgpu" by name');
}
