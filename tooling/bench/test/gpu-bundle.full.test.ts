import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { canTestOn, useSoftwareAdapter } from "@kindling/adapters";
import { afterAll, beforeAll, describe, expect, test } from "vitest";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

describe.runIf(canTestOn("swiftshader"))("the bundle, in a folder that has only the webgpu package", () => {
  let folder: string;
  const node = (...args: string[]) =>
    execFileSync(process.execPath, args, { cwd: folder, env: { ...process.env, NODE_PATH: "" }, encoding: "utf8" });

  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), "kindling-bundle-"));
    execFileSync(process.execPath, ["--import=tsx", here("../src/gpu-bundle.ts"), folder]);
    mkdirSync(join(folder, "node_modules"));
    symlinkSync(here("../node_modules/webgpu"), join(folder, "node_modules/webgpu"));
    useSoftwareAdapter("swiftshader");
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  test("checks the golden cases on WebGPU", () => {
    const output = node("conformance.js", "--only=ops", "--match=^matmul/f3x5,f5x4$");
    expect(output).toMatch(/^webgpu .*SwiftShader.*\n1 passed, 0 failed\n$/s);
  });

  const bench = (...args: string[]) =>
    node("bench.js", "--adapter=swiftshader", "--smoke", "--json", ...args)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));

  test("times every library", () => {
    expect(bench("--peers", "chain")).toMatchObject(
      ["kindling", "tfjs", "jax-js"].map((peer) => ({ peer, ms: expect.any(Number) })),
    );
  });

  test("counts a training step", () => {
    expect(bench("mlp")).toMatchObject([{ ms: expect.any(Number), submits: 1, readbacks: 0 }]);
  });
});
