import { scratch } from "@kindling/checks/scratch";
import { repository } from "@kindling/checks/workspace";
import { expect, test } from "vitest";
import { tablesOfLayers } from "../src/manual/layers.ts";
import { checkLinks } from "../src/manual/links.ts";
import { findSamples } from "../src/manual/samples.ts";

test("the manual's relative links and anchors resolve", () => {
  expect(checkLinks(repository)).toEqual([]);
});

test("docs/reference/layers.md lists every layer as it is declared; `pnpm reference` brings it up to date", async () => {
  const introduction = `# Layers

Each is a class in \`nn\`, with PyTorch's defaults and layouts: \`new nn.Conv2d(3, 8, 3, { padding: 1 })\`. An argument with \`?\`
may be left off, and \`forward\` gives a tensor unless the table says otherwise. [The manual](../modules.md) covers modules.
`;
  await expect(introduction + tablesOfLayers(repository)).toMatchFileSnapshot("../../../docs/reference/layers.md");
}, 60_000);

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

test("samples are found in lists and in the READMEs of apps, and one that would not run is refused", () => {
  const app = { "package.json": {}, "apps/a/package.json": {} };
  const root = scratch({ ...app, "apps/a/README.md": "- x\n  ```ts\n  a;\n  ```\n```sh\nb\n```" });
  expect(findSamples(root)).toEqual([{ page: "apps/a/README.md", line: 2, code: "a;\n" }]);
  expect(() => findSamples(scratch({ ...app, "README.md": "```ts no-run\n```" }))).toThrow("README.md:1");
});
