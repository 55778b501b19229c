import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export const softwareAdapters = ["swiftshader", "lavapipe"] as const;
export type SoftwareAdapter = (typeof softwareAdapters)[number];

export function cacheFolder(name: string): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "kindling", name);
}

/** Where lavapipe is installed. Debian's own build is too old for Dawn, so it comes from conda-forge. */
export function lavapipePrefix(): string {
  return cacheFolder("lavapipe");
}

export function hasLibrary(file: string): boolean {
  const folders = ["/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib"];
  return folders.some((folder) => existsSync(join(folder, file)));
}

export function hasVulkanLoader(): boolean {
  return hasLibrary("libvulkan.so.1");
}

/** The path of an adapter's Vulkan manifest, if it and the Vulkan loader are installed. */
export function findAdapter(adapter: SoftwareAdapter): string | undefined {
  if (!hasVulkanLoader()) return undefined;
  if (adapter === "lavapipe") return fileIn(join(lavapipePrefix(), "share/vulkan/icd.d"), /^lvp_icd/);
  const browsers = ["/usr/lib/chromium", "/usr/lib64/chromium-browser", "/opt/google/chrome"];
  return browsers.map((folder) => fileIn(folder, /^vk_swiftshader_icd/)).find((path) => path !== undefined);
}

export function fileIn(folder: string, pattern: RegExp): string | undefined {
  const name = existsSync(folder) ? readdirSync(folder).find((file) => pattern.test(file)) : undefined;
  return name && join(folder, name);
}
