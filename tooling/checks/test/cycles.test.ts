import { expect, test } from "vitest";
import { findCycles } from "../src/cycles.ts";
import { publishedPackages, readWorkspace, repository } from "../src/workspace.ts";
import { scratch } from "./scratch.ts";

const workspace = readWorkspace(repository);

test.each(publishedPackages(workspace))("$id has no import cycle", (owner) => {
  expect(findCycles(workspace, owner)).toEqual([]);
});

function cyclesIn(id: string, files: Record<string, string>) {
  const sources = Object.entries(files).map(([path, text]) => [`packages/${id}/src/${path}`, text]);
  const manifest = { name: id, imports: { "#host": { node: "./src/b/node.ts", default: "./src/other.ts" } } };
  const made = readWorkspace(
    scratch({ "package.json": {}, [`packages/${id}/package.json`]: manifest, ...Object.fromEntries(sources) }),
  );
  return findCycles(made, made.packages[0]);
}

test("folders that import each other are a cycle, at any depth, even if no two files are", () => {
  expect(
    cyclesIn("nn", { "ops/a/x.ts": `import "../b/y.ts";`, "ops/b/z.ts": `export * from "../a/deep/w.ts";` }),
  ).toEqual([
    "nn: a cycle joins ops/a/, ops/b/\n  ops/a/x.ts imports ops/b/y.ts\n  ops/b/z.ts imports ops/a/deep/w.ts",
  ]);
});

test.each([
  [`import type { Y } from "../b/y.ts";`, 0],
  [`import { type Y } from "../b/y.ts";`, 1],
  [`await import("../b/y.ts");`, 1],
  [`import "#host";`, 1],
  [`import "../index.ts";`, 1],
])("%s makes %i", (text, count) => {
  const files = { "a/x.ts": text, "b/y.ts": `import "../a/x.ts";`, "index.ts": `import "./b/y.ts";` };
  expect(cyclesIn("nn", files)).toHaveLength(count);
});

test("only in the trainer is a cycle of files one", () => {
  const files = { "a/x.ts": `import "./y.ts";`, "a/y.ts": `import "./x.ts";` };
  expect([cyclesIn("nn", files).length, cyclesIn("trainer", files).length]).toEqual([0, 1]);
});
