import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";
import { expect, onTestFinished, test } from "vitest";

// A worker's code must be text: bundlers break a function that is turned into text at run time.
test.each([
  ["runtime/worker", "WORKER_SOURCE"],
  ["platform/node-start", "NODE_START_SOURCE"],
])("the text of %s is current; if not, run `pnpm worker-source`", async (path, name) => {
  const { output } = await build({
    input: fileURLToPath(new URL(`../src/${path}.ts`, import.meta.url)),
    treeshake: { moduleSideEffects: false },
    output: { format: "iife", name: "made", minify: true, comments: false },
    write: false,
  });
  const text = output[0].code.trim().replace(/^var made=|;$/g, "");
  expect(new Function(`return ${text}`)()).toBeTypeOf("function");
  const header = `// Generated from ${basename(path)}.ts by \`pnpm worker-source\`. Do not edit it.`;
  const file = `${header}\nexport const ${name}: string =\n  ${JSON.stringify(text)};\n`;
  await expect(file).toMatchFileSnapshot(`../src/${path}-source.ts`);
});

test("a process that exits waits for a worker that is loading the addon", () => {
  const folder = mkdtempSync(join(tmpdir(), "kindling-addon-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const addon = join(folder, "slow.cjs");
  writeFileSync(
    addon,
    `const { began } = require("node:worker_threads").workerData.data;
    Atomics.store(began, 0, 1);
    Atomics.notify(began, 0);
    Atomics.wait(began, 0, 1, 300);
    require("node:fs").writeSync(1, "loaded");
    module.exports = { load() {}, proto() {}, decode() {} };`,
  );
  const program = `
    const { startWorker } = await import(${JSON.stringify(new URL("../src/platform/node-worker.ts", import.meta.url))});
    const began = new Int32Array(new SharedArrayBuffer(4));
    startWorker("() => {}", { began, connection: { addon: process.argv[1], entry: 0 } }, console.error);
    Atomics.wait(began, 0, 0, 20_000);
    process.exit();`;
  const options = ["--import=tsx", "--input-type=module", "-e", program, addon];
  expect(execFileSync(process.execPath, options, { timeout: 60_000, encoding: "utf8" })).toBe("loaded");
});
