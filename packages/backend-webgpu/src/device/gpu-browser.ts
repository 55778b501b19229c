import { noGpu } from "./no-gpu.ts";

export const NO_ADAPTER_ADVICE = "Turn on the browser's hardware acceleration and update the graphics driver.";

export async function loadGpu(_allowSoftware: boolean, _dawnToggles: readonly string[]): Promise<GPU> {
  const gpu = (globalThis as { navigator?: Partial<NavigatorGPU> }).navigator?.gpu;
  if (gpu) return gpu;
  throw noGpu("there is no navigator.gpu. Use a browser that has WebGPU, on an https or localhost page.");
}
