import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, expect, test } from "vitest";
import { tiers } from "./tiers.ts";

const main = fileURLToPath(new URL("../src/main.ts", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "conformance-"));
mkdirSync(join(folder, "ops"));
afterAll(() => rmSync(folder, { recursive: true }));

function run(cases: unknown, ...flags: string[]) {
  writeFileSync(join(folder, "ops/cases.json"), JSON.stringify(cases));
  const args = ["--import=tsx", "--conditions=@kindling/source", main, "--golden", folder, ...flags];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  return { status, lines: stdout.trim().split("\n"), stderr };
}

const floats = (...data: unknown[]) => ({ dtype: "float32", shape: [data.length], data });
const right = {
  name: "right",
  op: "neg",
  args: [floats(1, "NaN")],
  options: {},
  out: floats(-1, "NaN"),
  gradOut: floats(2, 3),
  grads: [floats(-2, -3)],
};

test("every kind of difference fails, each in a line", () => {
  const { status, lines } = run([
    right,
    { ...right, name: "ownTolerance", out: floats(-1.01, "NaN"), tolerance: { rtol: 0.1, atol: 0 } },
    { ...right, name: "value", out: floats(-1.001, "NaN") },
    { ...right, name: "nan", out: floats(-1, 0) },
    { ...right, name: "infinity", out: floats("-Infinity", "NaN") },
    { ...right, name: "shape", out: { ...right.out, shape: [1, 2] } },
    { ...right, name: "dtype", out: { ...right.out, dtype: "int32" } },
    { ...right, name: "gradient", grads: [floats(-2, 3)] },
    { ...right, name: "unknown", op: "noSuchOp" },
  ]);
  expect(lines.filter((line) => line.startsWith("FAIL"))).toEqual([
    "FAIL ops value: out: element 0 is -1, expected -1.001 (1 of 2 differ)",
    "FAIL ops nan: out: element 1 is NaN, expected 0 (1 of 2 differ)",
    "FAIL ops infinity: out: element 0 is -1, expected -Infinity (1 of 2 differ)",
    "FAIL ops shape: out: got float32[2], expected float32[1, 2]",
    "FAIL ops dtype: out: got float32[2], expected int32[2]",
    "FAIL ops gradient: grads[0]: element 1 is -3, expected 3 (1 of 2 differ)",
    "FAIL ops unknown: noSuchOp is not implemented",
  ]);
  expect(lines.at(-1)).toBe("2 passed, 7 failed");
  expect(status).toBe(1);
});

test("a folder may lack topics, but a run without any case fails", () => {
  const { status, lines } = run([right], "--mode", "compiled");
  expect(lines).toContain("modules: no cases");
  expect([status, lines.at(-1)]).toEqual([0, "1 passed, 0 failed"]);
  expect(run([right], "--only", "modules").status).toBe(1);
});

test("a malformed file is named", () => {
  const { status, stderr } = run({ not: "a list" });
  expect(stderr).toBe("conformance: ops/cases.json: expected an array of cases, each with a name\n");
  expect(status).toBe(2);
});

test("--native chooses the CPU's tier", async () => {
  for (const native of await tiers()) {
    const { status, lines } = run([right], "--native", native || "off");
    expect([status, /with (avx\w+)\), eager$/.exec(lines[0])?.[1] ?? false]).toEqual([0, native]);
  }
  expect(run([right], "--native", "sse").stderr).toContain('--native must be one of off, avx2, avx512, not "sse"');
  expect(run([right], "--native", "avx2", "--device", "reference").stderr).toContain("--native is for the CPU");
});
