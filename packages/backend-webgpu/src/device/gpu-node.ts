import { readdirSync } from "node:fs";
import { ALLOW_SOFTWARE, noGpu } from "./no-gpu.ts";

export const NO_ADAPTER_ADVICE = "Install the GPU's driver (on Linux, its Vulkan driver and the Vulkan loader).";

const TOGGLES = [
  // Subgroup matrices.
  "allow_unsafe_apis",
  "vulkan_enable_f16_on_nvidia",
];

const GPU_DEVICE_FILES = /^(dri|dxg|nvidia|nvgpu|nvhost|mali|kgsl)/;

/** Dawn can crash if an instance is collected before its devices and buffers. */
const instances: GPU[] = [];

export async function loadGpu(allowSoftware: boolean, dawnToggles: readonly string[]): Promise<GPU> {
  const gpu = (globalThis as { navigator?: Partial<NavigatorGPU> }).navigator?.gpu;
  if (gpu) return gpu;
  // Loading Dawn takes time, and the drivers that it tries print their complaints.
  if (!allowSoftware && lacksGpuDevice()) {
    const reason = `no GPU was found in /dev. ${NO_ADAPTER_ADVICE} In a container, pass the GPU through.`;
    throw noGpu(reason, { advice: ALLOW_SOFTWARE });
  }
  const { create } = await import("webgpu").catch((cause: NodeJS.ErrnoException) => {
    const problem = cause.code === "ERR_MODULE_NOT_FOUND" ? "is not installed" : `failed to load (${cause.message})`;
    throw noGpu(`Node needs the "webgpu" package, which ${problem}. Run: npm install webgpu`, { cause });
  });
  const instance = create([
    `enable-dawn-features=${[...TOGGLES, ...dawnToggles]}`,
    "disable-dawn-features=timestamp_quantization",
  ]);
  instances.push(instance);
  return instance;
}

function lacksGpuDevice(): boolean {
  return process.platform === "linux" && !readdirSync("/dev").some((name) => GPU_DEVICE_FILES.test(name));
}
