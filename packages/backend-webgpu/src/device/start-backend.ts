import type { WebGpuBackend } from "../public-types.ts";
import { DeviceBackend } from "../runtime/backend.ts";
import { capabilitiesOf } from "./capabilities.ts";
import { selfTest } from "./self-test.ts";

/** The backend on a device that is open. With `onWrongAnswer`, the device must first pass the self-test. */
export async function startBackend(
  device: GPUDevice,
  options: { memoryLimit: number; ownsDevice: boolean },
  onWrongAnswer?: (reason: string) => Error,
): Promise<WebGpuBackend> {
  const capabilities = await capabilitiesOf(device);
  if (onWrongAnswer) {
    const trial = new DeviceBackend(device, capabilities, { memoryLimit: Infinity, ownsDevice: false });
    await selfTest(trial, onWrongAnswer).finally(() => trial.dispose());
  }
  return new DeviceBackend(device, capabilities, options);
}
