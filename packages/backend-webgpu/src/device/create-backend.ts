import type { WebGpuBackend, WebGpuOptions } from "../public-types.ts";
import { DeviceBackend } from "../runtime/backend.ts";
import { capabilitiesOf } from "./capabilities.ts";
import { openDevice } from "./open-device.ts";

/** Starts the `"webgpu"` backend. Where there is no usable GPU, it rejects with the cause and the fix. */
export async function createWebGpuBackend(options: WebGpuOptions = {}): Promise<WebGpuBackend> {
  const { memoryLimit = Infinity } = options;
  if (!(memoryLimit > 0))
    throw new RangeError(`webgpu: memoryLimit must be a positive number of bytes, not ${memoryLimit}`);
  const device = options.device ?? (await openDevice(options));
  return new DeviceBackend(device, await capabilitiesOf(device), { memoryLimit, ownsDevice: !options.device });
}
