import { mkdirSync, rmSync } from "node:fs";
import { ARM_NODE, hasArmEmulator, hasArmNode } from "./arm.ts";
import { aptInstall, run } from "./commands.ts";

if (!hasArmEmulator()) aptInstall("qemu-user", "libc6-arm64-cross", "libstdc++6-arm64-cross");
if (!hasArmNode()) {
  const { name, version, folder } = ARM_NODE;
  const tarball = `${name}-${version}.tgz`;
  mkdirSync(folder, { recursive: true });
  process.chdir(folder);
  // `npm install` refuses a package for another processor.
  run(["npm", "pack", "--loglevel=error", `${name}@${version}`], "arm64 Node comes from the npm registry.");
  run(["tar", "-xzf", tarball, "package/bin/node"], `Delete ${folder}, then retry.`);
  rmSync(tarball);
}
console.log(`arm64 Node: ${ARM_NODE.folder}`);
