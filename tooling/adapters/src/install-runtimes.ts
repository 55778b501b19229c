import { existsSync } from "node:fs";
import { aptInstall, run } from "./commands.ts";
import { hasLibrary } from "./find.ts";
import { FIREFOX_PREFIX, RUNTIMES, RUNTIMES_FOLDER } from "./runtimes.ts";

// Firefox loads these even when it is headless.
if (!["libgtk-3.so.0", "libasound.so.2", "libX11-xcb.so.1"].every(hasLibrary)) {
  aptInstall("libgtk-3-0", "libasound2", "libx11-xcb1");
}
if (!existsSync(RUNTIMES.firefox)) {
  run(
    ["micromamba", "create", "-y", "-p", FIREFOX_PREFIX, "-c", "conda-forge", "firefox>=157"],
    "Firefox is installed with micromamba, which must be on the PATH.",
  );
}
if (!existsSync(RUNTIMES.bun) || !existsSync(RUNTIMES.deno)) {
  run(
    ["npm", "install", "--no-audit", "--loglevel=error", "--prefix", RUNTIMES_FOLDER, "bun@^1.5.0", "deno@^2.9.6"],
    "Bun and Deno come from the npm registry.",
  );
}
for (const [name, path] of Object.entries(RUNTIMES)) {
  console.log(`${name}: ${existsSync(path) ? path : "not found"}`);
  if (!existsSync(path)) process.exitCode = 1;
}
