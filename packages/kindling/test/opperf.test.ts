import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { init, listOps } from "../src/index.ts";
import { runPerformanceTest } from "../src/opperf.ts";

test("with every entry loaded, as in an application, each registered op is measured without an error", async () => {
  const { exports } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
  for (const entry of Object.values(exports))
    await import(/* @vite-ignore */ `../${(entry.node ?? entry)["@kindling/source"]}`);
  await init({ device: "cpu" });
  const { results } = await runPerformanceTest(undefined, { sizes: ["tiny"], warmup: 0, runs: 1 });
  expect(results.filter(({ forward }) => !forward)).toEqual([]);
  expect(new Set(results.map(({ op }) => op))).toEqual(new Set(listOps().map(({ name }) => name)));
});
