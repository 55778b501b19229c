import { readdirSync } from "node:fs";
import { scratch } from "@kindling/checks/scratch";
import { readWorkspace } from "@kindling/checks/workspace";
import { describe, expect, test } from "vitest";
import { formatReport, undocumented, usingAny } from "../src/api/report.ts";
import { readSurfaces } from "../src/api/surface.ts";
import { PACKAGES } from "../src/consumer/tarballs.ts";

describe.each(readSurfaces(PACKAGES))("the public API of $owner.id", (surface) => {
  test("matches its report, which `pnpm api-report` updates", async () => {
    await expect(formatReport(surface)).toMatchFileSnapshot(`../api/${surface.owner.id}.txt`);
  });
  test("has TSDoc", () => expect(undocumented(surface)).toEqual([]));
  test("has no any", () => expect(usingAny(surface)).toEqual([]));
});

test("no report outlives its package", () => {
  const expected = PACKAGES.map(({ id }) => `${id}.txt`);
  expect(expected).toEqual(expect.arrayContaining(readdirSync(new URL("../api", import.meta.url))));
});

test("a report follows renames, namespaces and unexported types, and leaves private members out", () => {
  const root = scratch({
    "package.json": {},
    "packages/a/package.json": { name: "a", exports: { ".": { types: "./index.d.ts" } } },
    "packages/a/index.d.ts": `export { Box as Crate } from "./box.js"; export * as tools from "./tools.js";`,
    "packages/a/tools.d.ts": "export declare function open(): void;",
    "packages/a/box.d.ts": `
      interface Options { size: any }
      /** A box. */
      export declare class Box {
        #private;
        private lid;
        /** Fills it. */
        fill(options: Options): void;
      }
      export {};`,
  });
  const [surface] = readSurfaces(readWorkspace(root).packages);
  expect(formatReport(surface).split("\n").slice(2)).toEqual([
    "// Exports",
    "class Crate {",
    "  fill(options: Options): void",
    "}",
    "function tools.open(): void",
    "",
    "// Not exported, but part of the types above",
    "interface Options {",
    "  size: any",
    "}",
    "",
  ]);
  expect(undocumented(surface)).toEqual(["tools.open"]);
  expect(usingAny(surface)).toEqual(["Options"]);
});
