import { readFileSync } from "node:fs";
import { join } from "node:path";
import { repository } from "@kindling/checks/workspace";
import { transformSync } from "esbuild";
import { expect } from "vitest";
import { findQuickStart } from "../../src/manual/samples.ts";

export const TSC = join(repository, "node_modules/typescript/bin/tsc");
export const TYPE_ROOTS = join(repository, "node_modules/@types");

export const fixture = (name: string) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url), "utf8");

/** With its types erased, and nothing else changed. */
export const quickStartAsJavaScript = () => transformSync(findQuickStart(repository), { loader: "ts" }).code;

/** Judges what fixtures/train.js returned. */
export function expectTrained({ losses, info, keys }, threads: number) {
  expect(losses.at(-1)).toBeLessThan(losses[0] / 2);
  expect(keys).toEqual(["0.weight", "0.bias", "2.weight", "2.bias"]);
  expect(info.threads).toBe(threads);
  expect(info.features.threads.enabled).toBe(threads > 1);
}
