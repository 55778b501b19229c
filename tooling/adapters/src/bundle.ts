import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";

/** Bundles a TypeScript program for another system's Node, in a folder that lasts while `use` runs. */
export function withBundle<Result>(path: string, use: (file: string) => Result): Result {
  const folder = mkdtempSync(join(tmpdir(), "kindling-bundle-"));
  try {
    buildSync({
      entryPoints: { main: path },
      outdir: folder,
      outExtension: { ".js": ".mjs" },
      bundle: true,
      // So that what is imported lazily, and what that imports, need not be installed there.
      splitting: true,
      platform: "node",
      format: "esm",
      target: "node20",
      conditions: ["@kindling/source"],
      // Addons, which are built for this machine, and the test runner, which the kernel suite names.
      external: ["webgpu", "koffi", "vitest"],
      // For dependencies that are CommonJS.
      banner: { js: `const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);` },
    });
    return use(join(folder, "main.mjs"));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
