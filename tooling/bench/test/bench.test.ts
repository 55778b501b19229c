import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { median } from "../src/median.ts";
import { parseOptions } from "../src/options.ts";
import { race } from "../src/race.ts";
import { jsonLine, tableRow } from "../src/report.ts";

async function raceFakes(...behaviours: string[]) {
  const folder = mkdtempSync(join(tmpdir(), "kindling-bench-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const log = join(folder, "steps");
  const entrants = behaviours.map((behaviour) => ({
    peer: behaviour,
    workload: { kind: "mlp" as const, sizes: { batch: 1 } },
    library: `${new URL("fake-library.js", import.meta.url)}?${new URLSearchParams({ behaviour, log })}`,
  }));
  const options = { device: "cpu" as const, seconds: 600, execArgv: ["--import=tsx"] };
  const results = await race(entrants, options);
  return { results, steps: readFileSync(log, "utf8").trim().split("\n") };
}

test("libraries take turns: a warm-up each, then ten rounds", async () => {
  const { results, steps } = await raceFakes("a", "b");
  const turns = steps.filter((peer, i) => peer !== steps[i - 1]);
  expect(turns.join("")).toBe("ab".repeat(11));
  expect(results).toEqual(["a", "b"].map((peer) => ({ peer, ms: expect.any(Number), firstMs: expect.any(Number) })));
});

test("a library that fails is reported, and the others go on", async () => {
  const { results } = await raceFakes("throws", "crashes", "stalls", "diverges", "learns");
  expect(results).toEqual([
    { peer: "throws", error: "no such kernel" },
    { peer: "crashes", error: "its process ended with status 3" },
    { peer: "stalls", error: "the loss did not fall: 1 to 1" },
    { peer: "diverges", error: "the loss did not fall: 1 to NaN" },
    { peer: "learns", ms: expect.any(Number), firstMs: expect.any(Number) },
  ]);
});

test("the median is numeric", () => {
  expect([median([10, 9, 100]), median([4, 1, 30, 2])]).toEqual([10, 3]);
});

test("reports compare with the faster peer that finished", () => {
  const timed = (peer: string, ms: number) => ({ peer, ms, firstMs: 100 });
  const failed = { peer: "b", error: "no" };
  const cells = (...results: Parameters<typeof tableRow>[1]) => tableRow("mlp", results).split(/ +/).join(" ");
  expect(cells(timed("kindling", 2), timed("a", 30), timed("b", 5))).toBe("mlp 100 2 30 5 2.5x");
  expect(cells(timed("kindling", 2), timed("a", 30), failed)).toBe("mlp 100 2 30 failed 15x");
  expect(cells(timed("kindling", 2), failed)).toBe("mlp 100 2 failed -");
  expect(jsonLine("mlp", timed("a", 1.234567))).toBe(`{"peer":"a","workload":"mlp","ms":1.2346,"firstMs":100}`);
  expect(JSON.parse(jsonLine("mlp", failed))).toMatchObject({ ms: null, error: "no" });
});

test("large workloads run only when named, and a bad argument is named", () => {
  expect([...parseOptions([]).workloads.keys()]).not.toContain("resnet18");
  expect([...parseOptions(["resnet18"]).workloads.keys()]).toEqual(["resnet18"]);
  expect(() => parseOptions(["constructor"])).toThrow(`unknown workload "constructor"`);
  expect(() => parseOptions(["--device", "cuda"])).toThrow(`"cuda"`);
  expect(() => parseOptions(["--seconds", "soon"])).toThrow(`"soon"`);
  expect(() => parseOptions(["--check", "speed"])).toThrow(`unknown check "speed"`);
  expect(() => parseOptions(["--check", "cliffs", "mlp"])).toThrow("takes no workloads");
  expect(() => parseOptions(["--browser", "--peers"])).toThrow("alone");
});
