import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

const manifest = (path: string) => JSON.parse(readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8"));
const root = manifest("package.json");

// npm reads these before anything is built, so they cannot be generated.
test("the root package names every command of kindling", () => {
  const { bin = {} } = manifest("packages/kindling/package.json");
  const names = new Set(["kindling", ...(typeof bin === "string" ? [] : Object.keys(bin))]);
  expect(root.bin).toEqual(Object.fromEntries([...names].map((name) => [name, `dist/bin/${name}.js`])));
});

test("the root package depends on nothing that only pnpm can resolve", () => {
  const ranges = Object.values<string>({ ...root.dependencies, ...root.devDependencies });
  expect(ranges.filter((range) => /^(workspace|catalog|link):/.test(range))).toEqual([]);
});
