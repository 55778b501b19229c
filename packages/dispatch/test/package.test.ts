import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";

const root = fileURLToPath(new URL("..", import.meta.url));

function node(args: string[], input?: string) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: root, input, encoding: "utf8" });
  return { status, output: stdout + stderr };
}

async function bundle(contents: string) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: root, loader: "ts" },
    conditions: ["@kindling/source"],
    format: "esm",
    bundle: true,
    minify: true,
    write: false,
  });
  return outputFiles[0].text;
}

test("the type tests compile, to declarations that spell the types out", () => {
  const out = mkdtempSync(join(tmpdir(), "dispatch-"));
  onTestFinished(() => rmSync(out, { recursive: true }));
  const tsc = join(createRequire(import.meta.url).resolve("typescript/package.json"), "../bin/tsc");
  const flags = ["--noEmit", "false", "--emitDeclarationOnly", "--outDir", out];
  expect(node([tsc, "-p", "test/types", ...flags])).toEqual({ status: 0, output: "" });
  expect(readFileSync(join(out, "test/types/ops.d.ts"), "utf8")).toContain(
    "(input: Tensor, weight: Tensor, bias?: Tensor | null | undefined) => Tensor",
  );
});

test("the README's example prints what it says, with code generation forbidden", async () => {
  const example = readFileSync(join(root, "README.md"), "utf8").split("```ts\n")[1].split("```")[0];
  const flags = ["--disallow-code-generation-from-strings", "--input-type=module"];
  expect(node(flags, await bundle(example))).toEqual({ status: 0, output: "2\n2.5\n50.5\n" });
});
