// Turns the workspace into one package. Its dist/node_modules holds the packages exactly as they are
// published, with their outside dependencies, so workers, `imports` maps and conditions need no special care.
// Beside it, one small file forwards each entry point and command of `kindling`.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, posix } from "node:path";
import { fileURLToPath } from "node:url";

interface Manifest {
  packageManager?: string;
  exports?: Record<string, unknown>;
  bin?: string | Record<string, string>;
}

const root = fileURLToPath(new URL("../../..", import.meta.url));
const dist = join(root, "dist");

function readManifest(folder: string): Manifest {
  return JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
}

function write(path: string, text: string): void {
  mkdirSync(dirname(join(dist, path)), { recursive: true });
  writeFileSync(join(dist, path), `${text}\n`);
}

/** Runs the npm that started this script. The user's own install may be global; these never are. */
function npm(args: string[]): void {
  const env = { ...process.env, npm_config_global: "false", npm_config_location: "project" };
  execFileSync(process.execPath, [String(process.env.npm_execpath), ...args], { cwd: root, env, stdio: "inherit" });
}

function pnpm(args: string[]): void {
  npm(["exec", "--yes", `--package=${readManifest(root).packageManager}`, "--", "pnpm", ...args]);
}

/** Builds `kindling` and the packages it needs, and packs each into `folder`. */
function pack(folder: string): void {
  pnpm(["--filter=kindling...", "install", "--frozen-lockfile", "--config.confirm-modules-purge=false"]);
  pnpm(["--filter-prod=kindling...", "--config.verify-deps-before-run=false", "run", "build"]);
  pnpm(["--filter-prod=kindling...", "pack", `--pack-destination=${folder}`]);
}

function installPacked(folder: string): void {
  // With a name of its own, "kindling" in the forwarding files can never mean the package around them.
  write("package.json", JSON.stringify({ name: "kindling-packages", private: true, type: "module" }));
  const tarballs = readdirSync(folder).map((name: string): string => join(folder, name));
  npm(["install", `--prefix=${dist}`, "--no-save", "--no-package-lock", "--no-bin-links", ...tarballs]);
}

function forwardEntries(): void {
  const { exports = {}, bin = {} } = readManifest(join(dist, "node_modules/kindling"));
  for (const [name, file] of Object.entries(typeof bin === "string" ? { kindling: bin } : bin)) {
    write(`bin/${name}.js`, `#!/usr/bin/env node\nimport "${posix.join("../node_modules/kindling", file)}";`);
  }
  for (const subpath of Object.keys(exports)) {
    const file = subpath === "." ? "index" : subpath;
    const forward = `export * from "${posix.join("kindling", subpath)}";`;
    write(`${file}.d.ts`, forward);
    write(`${file}.js`, forward);
  }
}

// npm prepares a git dependency twice: after installing its tools, and again as it packs it.
if (!existsSync(join(dist, "index.js"))) {
  const tarballs = mkdtempSync(join(tmpdir(), "kindling-packages-"));
  try {
    pack(tarballs);
    installPacked(tarballs);
    forwardEntries();
  } finally {
    rmSync(tarballs, { recursive: true });
  }
}
