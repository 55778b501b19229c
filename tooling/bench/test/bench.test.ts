import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { median } from "../src/median.ts";
import { parseOptions } from "../src/options.ts";
import { startPyTorch, whyNoPyTorch } from "../src/peers/pytorch.ts";
import { race } from "../src/race.ts";
import { firstStepTable, jsonLine, meanOverPyTorch, tableRow } from "../src/report.ts";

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

const figures = { ms: expect.any(Number), turns: expect.any(Array), firstMs: expect.any(Number) };

test("libraries take turns: a warm-up each, then ten rounds", async () => {
  const { results, steps } = await raceFakes("a", "b");
  const turns = steps.filter((peer, i) => peer !== steps[i - 1]);
  expect(turns.join("")).toBe("ab".repeat(11));
  expect(results).toEqual(["a", "b"].map((peer) => ({ peer, ...figures })));
});

test("a library that fails is reported, and the others go on", async () => {
  const { results } = await raceFakes("throws", "crashes", "stalls", "diverges", "learns");
  expect(results).toEqual([
    { peer: "throws", error: "no such kernel" },
    { peer: "crashes", error: "its process ended with status 3" },
    { peer: "stalls", error: "the loss did not fall: 1 to 1" },
    { peer: "diverges", error: "the loss did not fall: 1 to NaN" },
    { peer: "learns", ...figures },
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

test("reports give Kindling's time over eager PyTorch's, and no mean if a model failed", () => {
  const row = (ours: number, theirs: number) => [
    { peer: "kindling", ms: ours, firstMs: 100 },
    { peer: "pytorch", ms: theirs, firstMs: 70 },
    { peer: "torch.compile", ms: 1, firstMs: 9000 },
  ];
  const rows = new Map<string, Parameters<typeof tableRow>[1]>([
    ["a", row(2, 16)],
    ["b", row(8, 4)],
  ]);
  expect(tableRow("a", row(2, 16)).split(/ +/).join(" ")).toBe("a 100 2 16 1 0.5x 0.125");
  expect(firstStepTable(rows).split(/ +/).join(" ")).toBe(
    "first step kindling pytorch torch.compile\na 100 70 9000\nb 100 70 9000",
  );
  expect(meanOverPyTorch(rows)).toContain("2 model workloads: geometric mean 0.5, highest 2 (b)");
  rows.set("c", [row(1, 1)[0], { peer: "pytorch", error: "no" }]);
  expect(meanOverPyTorch(rows)).toContain("no mean, since c failed");
});

test("a missing Python is named", async () => {
  vi.stubEnv("PYTHON", join(tmpdir(), "no-such-python"));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(whyNoPyTorch({ device: "cpu" })).toContain("no-such-python cannot import torch");
  expect(await startPyTorch({ device: "cpu" }).ask({ type: "cost" })).toEqual({
    error: expect.stringContaining("ENOENT"),
  });
});

test("peers, the instruction set and the group of models are chosen by name", () => {
  const peers = (...args: string[]) => parseOptions(args).peers.map(({ peer }) => peer);
  expect(peers("--peers")).toEqual(["tfjs", "jax-js", "pytorch", "torch.compile"]);
  expect(peers("--peer", "pytorch", "--peer", "tfjs")).toEqual(["tfjs", "pytorch"]);
  expect(["auto", "off", "avx2"].map((name) => parseOptions(["--native", name]).native)).toEqual([true, false, "avx2"]);
  const models = [...parseOptions(["models"]).workloads.keys()];
  expect(models).toEqual(expect.arrayContaining(["mlp", "minilm-infer", "mnasnet"]));
  expect(models).not.toContain("softmax");
  expect(() => peers("--peer", "keras")).toThrow(`unknown peer "keras"`);
  expect(() => peers("--native", "neon")).toThrow(`"neon"`);
  expect(() => peers("--threads", "1.5")).toThrow(`"1.5"`);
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
