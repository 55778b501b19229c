import { expect, test } from "vitest";
import { checkManifests } from "../src/manifests.ts";
import { repository } from "../src/workspace.ts";
import { scratch } from "./scratch.ts";

test("every published package has a sound manifest and a README", () => {
  expect(checkManifests(repository)).toEqual([]);
});

const shared = { license: "MIT", engines: { node: ">=20" } };
const sound = { ...shared, description: "Layers", peerDependencies: { "@kindling/tensor": ">=0.1.0 <2" } };
const check = (fields: object, readme = "```ts\n```\n") =>
  checkManifests(
    scratch({
      "package.json": shared,
      "packages/nn/package.json": { ...sound, ...fields },
      "packages/nn/README.md": readme,
      "packages/nn/src/index.ts": `import "@kindling/tensor";`,
    }),
  );

test("a sound package passes", () => expect(check({})).toEqual([]));

test.each([
  [{ description: "" }, "no description"],
  [{ engines: undefined }, `"engines" is undefined`],
  [{ repository: "someone/else" }, `"repository" is "someone/else"`],
  [{ dependencies: { fflate: "1" } }, `"fflate" is a dependency that its source never imports`],
  [{ peerDependencies: { "@kindling/tensor": "^0.1.0" } }, "wide range"],
  [{ dependencies: { "@kindling/tensor": "workspace:^" } }, "peer dependency only"],
])("catches %j", (fields, problem) => expect(check(fields)).toEqual([expect.stringContaining(problem)]));

test("catches a README whose only example does not run", () => {
  expect(check({}, "```ts no-run\n```\n")).toEqual([expect.stringContaining("no example that runs")]);
});
