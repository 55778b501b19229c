import { spawnSync } from "node:child_process";
import { findAdapter, hasVulkanLoader, lavapipePrefix, softwareAdapters } from "./find.ts";

function run([command, ...args]: string[], advice: string): void {
  console.log(`$ ${command} ${args.join(" ")}`);
  const { status, error } = spawnSync(command, args, { stdio: "inherit" });
  if (status === 0) return;
  console.error(`${command} failed (${error?.message ?? `status ${status}`}). ${advice}`);
  process.exit(1);
}

function apt(...args: string[]): void {
  const sudo = process.getuid?.() === 0 ? [] : ["sudo"];
  run([...sudo, "apt-get", ...args], "Install Chromium and the Vulkan loader with your package manager, then retry.");
}

if (!hasVulkanLoader() || !findAdapter("swiftshader")) {
  apt("update");
  apt("install", "-y", "--no-install-recommends", "chromium", "libvulkan1");
}
if (!findAdapter("lavapipe")) {
  run(
    ["micromamba", "create", "-y", "-p", lavapipePrefix(), "-c", "conda-forge", "mesa-lavapipe>=26"],
    "lavapipe is installed with micromamba, which must be on the PATH.",
  );
}
for (const adapter of softwareAdapters) {
  const manifest = findAdapter(adapter);
  console.log(`${adapter}: ${manifest ?? "not found"}`);
  if (!manifest) process.exitCode = 1;
}
