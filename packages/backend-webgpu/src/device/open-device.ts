import { loadGpu, NO_ADAPTER_ADVICE } from "#gpu";
import type { WebGpuOptions } from "../public-types.ts";
import { ALLOW_SOFTWARE, noGpu } from "./no-gpu.ts";

const OPTIONAL_FEATURES = ["shader-f16", "subgroups", "chromium-experimental-subgroup-matrix", "timestamp-query"];
const RAISED_LIMITS = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
  "maxComputeWorkgroupStorageSize",
] as const;

export async function openDevice(options: WebGpuOptions): Promise<GPUDevice> {
  const { allowSoftware = false, limits = "adapter", dawnToggles = [] } = options;
  if (limits !== "adapter" && limits !== "default") {
    throw new TypeError(`webgpu: limits must be "adapter" or "default", not ${JSON.stringify(limits)}`);
  }
  const gpu = await loadGpu(allowSoftware, dawnToggles);
  const adapter = await gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw noGpu(`no GPU adapter was found. ${NO_ADAPTER_ADVICE}`);
  if (!allowSoftware && isSoftware(adapter.info)) {
    // Firefox gives neither.
    const name = adapter.info.description || adapter.info.architecture;
    throw noGpu(
      `the only adapter${name && ` (${name})`} runs in software, far slower than the cpu device. ${NO_ADAPTER_ADVICE}`,
      { advice: ALLOW_SOFTWARE },
    );
  }
  return adapter.requestDevice({
    requiredFeatures: OPTIONAL_FEATURES.filter((feature) => adapter.features.has(feature)) as GPUFeatureName[],
    requiredLimits:
      limits === "adapter" ? Object.fromEntries(RAISED_LIMITS.map((name) => [name, adapter.limits[name]])) : {},
  });
}

export function isSoftware({ isFallbackAdapter, architecture }: GPUAdapterInfo): boolean {
  return isFallbackAdapter || ["swiftshader", "software", "warp"].includes(architecture);
}
