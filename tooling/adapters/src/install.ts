import { aptInstall, run } from "./commands.ts";
import { findAdapter, hasVulkanLoader, lavapipePrefix, softwareAdapters } from "./find.ts";

if (!hasVulkanLoader() || !findAdapter("swiftshader")) aptInstall("chromium", "libvulkan1");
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
