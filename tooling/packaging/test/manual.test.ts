import { scratch } from "@kindling/checks/scratch";
import { repository } from "@kindling/checks/workspace";
import { expect, test } from "vitest";
import { checkLinks } from "../src/manual/links.ts";
import { findSamples } from "../src/manual/samples.ts";

test("the manual's relative links and anchors resolve", () => {
  expect(checkLinks(repository)).toEqual([]);
});

test("a broken link, anchor or image is caught", () => {
  const root = scratch({
    "package.json": {},
    "README.md": '[a](docs/a.md#the-init-call) [b](docs/a.md#gone) [c](#gone) ![d](d.png) <img src="e.png"> `[f](f)`',
    "docs/a.md": "## The `init()` call\n\n[up](../README.md) [out](https://example.com/page)",
  });
  expect(checkLinks(root)).toEqual([
    `README.md: "docs/a.md#gone" leads to no heading`,
    `README.md: "#gone" leads to no heading`,
    `README.md: "d.png" leads to no file`,
    `README.md: "e.png" leads to no file`,
  ]);
});

test("samples are found in lists and in the READMEs of apps, and a misspelt mark is refused", () => {
  const app = { "package.json": {}, "apps/a/package.json": {} };
  const root = scratch({ ...app, "apps/a/README.md": "- x\n  ```ts no-run\n  a;\n  ```\n```sh\nb\n```" });
  expect(findSamples(root)).toEqual([{ page: "apps/a/README.md", line: 2, code: "a;\n", runs: false }]);
  expect(() => findSamples(scratch({ ...app, "README.md": "```ts norun\n```" }))).toThrow("README.md:1");
});
