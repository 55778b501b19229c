import type { WebGpuBackend, WebGpuOptions } from "../public-types.ts";
import { DeviceBackend } from "../runtime/backend.ts";
import { capabilitiesOf } from "./capabilities.ts";
import { isSoftware, openDevice } from "./open-device.ts";
import { selfTest } from "./self-test.ts";

/**
 * Starts the `"webgpu"` backend. Where there is no usable GPU, it rejects with the cause and the fix. A hardware GPU
 * that it opens itself must first give the known answers for a few kernels.
 */
export async function createWebGpuBackend(options: WebGpuOptions = {}): Promise<WebGpuBackend> {
  const { memoryLimit = Infinity } = options;
  if (!(memoryLimit > 0))
    throw new RangeError(`webgpu: memoryLimit must be a positive number of bytes, not ${memoryLimit}`);
  const device = options.device ?? (await openDevice(options));
  const capabilities = await capabilitiesOf(device);
  if (!options.device && !isSoftware(device.adapterInfo)) {
    const trial = new DeviceBackend(device, capabilities, { memoryLimit: Infinity, ownsDevice: false });
    await selfTest(trial)
      .finally(() => trial.dispose())
      .catch((error: Error) => {
        device.destroy();
        throw error;
      });
  }
  return new DeviceBackend(device, capabilities, { memoryLimit, ownsDevice: !options.device });
}
