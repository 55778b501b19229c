// Bundles the benchmark and the conformance run, for a machine that has a GPU but not this repository.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const TOOLING = fileURLToPath(new URL("../..", import.meta.url));

/** The layout matters: the benchmark finds its modules beside `main`, and the golden data is two folders up. */
const BENCH_MODULES = [
  "main",
  "child",
  "kindling/library",
  "kindling/fit-library",
  "peers/tfjs/library",
  "peers/jax/library",
];
const ENTRY_POINTS = {
  ...Object.fromEntries(BENCH_MODULES.map((name: string) => [`lib/bench/${name}`, `bench/src/${name}.ts`])),
  "lib/conformance/main": "conformance/src/main.ts",
};

/** TensorFlow.js is CommonJS. */
const COMMON_JS_GLOBALS = `import { createRequire as __createRequire } from "node:module";
const require = __createRequire(import.meta.url), __filename = import.meta.filename, __dirname = import.meta.dirname;`;

async function bundle(folder: string): Promise<void> {
  if (existsSync(folder) && readdirSync(folder).length > 0) throw new Error(`${folder} is not empty`);
  mkdirSync(folder, { recursive: true });
  await build({
    absWorkingDir: TOOLING,
    entryPoints: ENTRY_POINTS,
    outdir: folder,
    bundle: true,
    platform: "node",
    format: "esm",
    target: "node20",
    conditions: ["@kindling/source"],
    // Only the first is ever loaded for a GPU.
    external: ["webgpu", "@kindling/adapters/browser", "@kindling/kernel-suite"],
    banner: { js: COMMON_JS_GLOBALS },
  });
  cpSync(join(TOOLING, "conformance/golden"), join(folder, "golden"), { recursive: true });
  for (const command of ["bench", "conformance"]) {
    const launcher = `process.argv.splice(2, 0, "--device=webgpu");\nawait import("./lib/${command}/main.js");\n`;
    writeFileSync(join(folder, `${command}.js`), launcher);
  }
  const { webgpu } = JSON.parse(readFileSync(join(TOOLING, "bench/package.json"), "utf8")).dependencies;
  const manifest = { private: true, type: "module", dependencies: { webgpu } };
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
}

try {
  const [folder, ...rest] = process.argv.slice(2);
  if (!folder || folder.startsWith("-") || rest.length > 0) throw new Error("Usage: pnpm gpu-bundle DIR");
  await bundle(resolve(folder));
  console.log(`Copy ${folder} to the machine with the GPU, and run there:
  npm install
  node conformance.js && node conformance.js --mode compiled
  node bench.js --peers`);
} catch (error) {
  console.error(`gpu-bundle: ${(error as Error).message}`);
  process.exitCode = 2;
}
