import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";

/** Makes one file of a TypeScript program, for another system's Node, in a folder that lasts while `use` runs. */
export function withBundle<Result>(path: string, use: (file: string) => Result): Result {
  const folder = mkdtempSync(join(tmpdir(), "kindling-bundle-"));
  const outfile = join(folder, "main.mjs");
  try {
    buildSync({
      entryPoints: [path],
      outfile,
      bundle: true,
      platform: "node",
      format: "esm",
      target: "node20",
      conditions: ["@kindling/source"],
      // Addons, which are built for this machine, and the test runner, which the kernel suite names.
      external: ["webgpu", "koffi", "vitest"],
      // For dependencies that are CommonJS.
      banner: { js: `const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);` },
    });
    return use(outfile);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
