import type { WebGpuBackend, WebGpuOptions } from "../public-types.ts";
import { noGpu } from "./no-gpu.ts";
import { isSoftware, openDevice } from "./open-device.ts";

/**
 * Starts the `"webgpu"` backend. Where there is no usable GPU, it rejects with the cause and the fix. A hardware GPU
 * that it opens itself must first give the known answers for a few kernels.
 */
export async function createWebGpuBackend(options: WebGpuOptions = {}): Promise<WebGpuBackend> {
  const { memoryLimit = Infinity } = options;
  if (!(memoryLimit > 0))
    throw new RangeError(`webgpu: memoryLimit must be a positive number of bytes, not ${memoryLimit}`);
  const device = options.device ?? (await openDevice(options));
  const ownsDevice = !options.device;
  try {
    // Only now, so that a page without a GPU does not download the backend.
    const { startBackend } = await import("./start-backend.ts");
    const needsTest = ownsDevice && !isSoftware(device.adapterInfo);
    return await startBackend(device, { memoryLimit, ownsDevice }, needsTest ? noGpu : undefined);
  } catch (error) {
    if (ownsDevice) device.destroy();
    throw error;
  }
}
