import { dirname } from "node:path";
import { fileIn, findAdapter, type SoftwareAdapter } from "./find.ts";
import { canTest } from "./skip.ts";

export { rewriteShaders, withFastMath } from "./fast-math.ts";
export { findAdapter, type SoftwareAdapter, softwareAdapters } from "./find.ts";
export { canTest };

/** Options for `createWebGpuBackend`. Without the toggle, SwiftShader takes seconds to compile a matrix product. */
export const testBackendOptions = { allowSoftware: true, dawnToggles: ["disable_workgroup_init"] } as const;

/** The environment variables that make this a process's only Vulkan adapter. */
export function adapterVariables(adapter: SoftwareAdapter): Record<string, string> {
  const manifest = findAdapter(adapter);
  if (manifest === undefined) throw new Error(missing(adapter));
  // Mesa's device selection layer looks for a display, and complains where there is none.
  return { VK_ICD_FILENAMES: manifest, VK_DRIVER_FILES: manifest, NODEVICE_SELECT: "1" };
}

/** Makes this the only Vulkan adapter of the backends that this process, or a child of it, creates from now on. */
export function useSoftwareAdapter(adapter: SoftwareAdapter): void {
  Object.assign(process.env, adapterVariables(adapter));
}

/**
 * Whether tests on an adapter can run: `describe.runIf(canTestOn("swiftshader"))(...)`. If it is missing, this says
 * what is skipped and how to enable it, or throws when `CI` is set.
 */
export function canTestOn(adapter: SoftwareAdapter): boolean {
  return canTest("WebGPU", findAdapter(adapter) !== undefined, missing(adapter));
}

/** The browser that SwiftShader came with. */
export function findChromium(): string {
  const manifest = findAdapter("swiftshader");
  const browser = manifest && fileIn(dirname(manifest), /^(chromium|chromium-browser|chrome)$/);
  if (!browser) throw new Error(missing("swiftshader"));
  return browser;
}

function missing(adapter: SoftwareAdapter): string {
  return `The ${adapter} adapter is not installed; run \`pnpm install-adapters\`.`;
}
