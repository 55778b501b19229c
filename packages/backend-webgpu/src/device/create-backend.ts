import { DeviceBackend, type WebGpuBackend } from "../runtime/backend.ts";
import { capabilitiesOf } from "./capabilities.ts";
import { type DeviceOptions, openDevice } from "./open-device.ts";

export interface WebGpuOptions extends DeviceOptions {
  /** A device of your own, which is used with the features and limits it has and is never destroyed. */
  readonly device?: GPUDevice;
  /** The most memory that tensors may hold at once, in bytes. By default the device decides. */
  readonly memoryLimit?: number;
}

/** Starts the `"webgpu"` backend. Where there is no usable GPU, it rejects with the cause and the fix. */
export async function createWebGpuBackend(options: WebGpuOptions = {}): Promise<WebGpuBackend> {
  const { memoryLimit = Infinity } = options;
  if (!(memoryLimit > 0))
    throw new RangeError(`webgpu: memoryLimit must be a positive number of bytes, not ${memoryLimit}`);
  const device = options.device ?? (await openDevice(options));
  return new DeviceBackend(device, await capabilitiesOf(device), { memoryLimit, ownsDevice: !options.device });
}
