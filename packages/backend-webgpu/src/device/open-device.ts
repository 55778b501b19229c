import { loadGpu, NO_ADAPTER_ADVICE } from "#gpu";
import { OPTIONAL_FEATURES } from "./capabilities.ts";

export interface DeviceOptions {
  /** Accept an adapter that runs on the CPU. It is far slower than the `"cpu"` backend, and only good for tests. */
  readonly allowSoftware?: boolean;
  /** Ask for all that the adapter offers (the default), or keep to the limits that every device has. */
  readonly limits?: "adapter" | "default";
  /** In Node, more of Dawn's toggles to enable. */
  readonly dawnToggles?: readonly string[];
}

const RAISED_LIMITS = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
  "maxComputeWorkgroupStorageSize",
] as const;

export async function openDevice(options: DeviceOptions): Promise<GPUDevice> {
  const { allowSoftware = false, limits = "adapter", dawnToggles = [] } = options;
  if (limits !== "adapter" && limits !== "default") {
    throw new TypeError(`webgpu: limits must be "adapter" or "default", not ${JSON.stringify(limits)}`);
  }
  const gpu = await loadGpu(allowSoftware, dawnToggles);
  const adapter = await gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error(`webgpu: no GPU adapter was found. ${NO_ADAPTER_ADVICE}`);
  if (!allowSoftware && isSoftware(adapter.info)) {
    throw new Error(
      `webgpu: the only adapter (${adapter.info.description || adapter.info.architecture}) runs in software, far ` +
        `slower than the cpu device. ${NO_ADAPTER_ADVICE} To use it anyway, pass allowSoftware: true.`,
    );
  }
  return adapter.requestDevice({
    requiredFeatures: OPTIONAL_FEATURES.filter((feature) => adapter.features.has(feature)) as GPUFeatureName[],
    requiredLimits:
      limits === "adapter" ? Object.fromEntries(RAISED_LIMITS.map((name) => [name, adapter.limits[name]])) : {},
  });
}

function isSoftware({ isFallbackAdapter, architecture }: GPUAdapterInfo): boolean {
  return isFallbackAdapter || ["swiftshader", "software", "warp"].includes(architecture);
}
