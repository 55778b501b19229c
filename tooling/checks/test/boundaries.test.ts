import { describe, expect, test } from "vitest";
import { checkBoundaries } from "../src/boundaries.ts";
import { repository } from "../src/workspace.ts";
import { scratch } from "./scratch.ts";

test("the repository keeps its package boundaries", () => {
  expect(checkBoundaries(repository)).toEqual([]);
});

const link = (...ids: string[]) => Object.fromEntries(ids.map((id) => [`@kindling/${id}`, "workspace:^"]));
const stub = (id: string, fields = {}) => ({
  [`packages/${id}/package.json`]: {
    name: `@kindling/${id}`,
    exports: { ".": { "@kindling/source": "./src/index.ts", default: "./dist/index.js" } },
    ...fields,
  },
  [`packages/${id}/src/index.ts`]: "export {};",
});

/** Checks a small, sound workspace with these files laid over it. */
const check = (files: Record<string, string | object>) =>
  checkBoundaries(
    scratch({
      "package.json": { name: "root", devDependencies: { vitest: "4" } },
      ...stub("graph"),
      ...stub("backend-cpu"),
      ...stub("tensor", { dependencies: link("graph") }),
      ...stub("nn", { dependencies: link("tensor"), devDependencies: { ...link("backend-cpu"), pngjs: "7" } }),
      ...files,
    }),
  );
const checkNn = (source: string) => check({ "packages/nn/src/index.ts": source });
const inNn = (problem: string) => [`packages/nn/src/index.ts: ${problem}`];

describe("the table of allowed imports", () => {
  test("passes an allowed import, and text that only looks like one", () => {
    expect(checkNn(`import "@kindling/tensor"; // import "@kindling/graph"\nconst s = 'import "x"';`)).toEqual([]);
  });

  test.each([
    `import { a } from "@kindling/graph";`,
    `import "@kindling/graph";`,
    `import type { A } from "@kindling/graph";`,
    `export * from "@kindling/graph";`,
    `export type { A } from "@kindling/graph";`,
    `type A = import("@kindling/graph").A;`,
    "await import(`@kindling/graph`);",
    `const name = "@kindling/graph"; await import(name);`,
    `require("@kindling/graph");`,
  ])("catches %s", (source) => {
    expect(checkNn(source)).toEqual(inNn(`"@kindling/graph" is not an allowed import`));
  });

  test("sees through an imports map", () => {
    const aliased = stub("nn", { imports: { "#ir": { node: "@kindling/graph" } } });
    expect(check({ ...aliased, "packages/nn/src/index.ts": `import "#ir";` })).toEqual(
      inNn(`"#ir" is not an allowed import`),
    );
  });

  test("catches a forbidden dependency and a package with no row", () => {
    expect(check({ ...stub("nn", { dependencies: link("graph") }), ...stub("novel") })).toEqual([
      `packages/nn/package.json: "@kindling/graph" is not an allowed dependency`,
      "packages/novel/package.json: the package has no row in the table of allowed imports",
    ]);
  });

  test("lets opperf's command import a backend, but not its library", () => {
    const files = {
      ...stub("opperf", { dependencies: link("backend-cpu") }),
      "packages/opperf/src/cli.ts": `import "@kindling/backend-cpu";`,
    };
    expect(check(files)).toEqual([]);
    expect(check({ ...files, "packages/opperf/src/index.ts": `import "./cli.ts";` })).toEqual([
      `packages/opperf/src/cli.ts: "@kindling/backend-cpu" is not an allowed import`,
    ]);
  });
});

describe("public entries", () => {
  test.each([
    ["@kindling/tensor/src/index.ts", "reaches past the package's public entry"],
    ["../../tensor/src/index.ts", "reaches outside the package by path"],
    ["../node_modules/@kindling/tensor/src/index.ts", "reaches outside the package by path"],
  ])("catches %s, in source and in tests", (specifier, problem) => {
    for (const file of ["packages/nn/src/index.ts", "packages/nn/test/a.test.ts"]) {
      expect(check({ [file]: `import "${specifier}";` })).toEqual([`${file}: "${specifier}" ${problem}`]);
    }
  });
});

describe("dependencies", () => {
  test.each(["left-pad", "pngjs", "vitest"])("catches %s in published source", (name) => {
    expect(checkNn(`import "${name}";`)).toEqual(inNn(`"${name}" is not a declared dependency`));
  });

  test("catches an allowed package that is not declared", () => {
    expect(check({ ...stub("nn"), "packages/nn/src/index.ts": `import type {} from "@kindling/tensor";` })).toEqual(
      inNn(`"@kindling/tensor" is not a declared dependency`),
    );
  });

  test("lets tests import devDependencies, and nothing else", () => {
    const source = `import "vitest"; import "pngjs"; import "@kindling/backend-cpu"; import "@kindling/graph";`;
    expect(check({ "packages/nn/test/a.test.ts": source })).toEqual([
      `packages/nn/test/a.test.ts: "@kindling/graph" is not a declared dependency`,
    ]);
  });

  test.each(["dependencies", "optionalDependencies", "peerDependencies"])(
    "keeps a core package's %s inside",
    (field) => {
      const outside = { [field]: { pngjs: "7" } };
      expect(check({ ...stub("nn", outside), ...stub("data", outside) })).toEqual([
        `packages/nn/package.json: "pngjs" is an outside run-time dependency of a core package`,
      ]);
    },
  );

  test("allows webgpu only as an optional peer", () => {
    const peerDependencies = { webgpu: "0.6" };
    const peerDependenciesMeta = { webgpu: { optional: true } };
    expect(check(stub("backend-webgpu", { peerDependencies, peerDependenciesMeta }))).toEqual([]);
    expect(check(stub("backend-webgpu", { peerDependencies }))).toHaveLength(1);
  });

  test("catches a sibling that would come from the registry", () => {
    expect(check(stub("nn", { peerDependencies: { "@kindling/tensor": ">=0.1.0" } }))).toEqual([
      `packages/nn/package.json: "@kindling/tensor" is not linked with the workspace: protocol`,
    ]);
  });
});

describe("browser entries", () => {
  const source = (file: string) => ({ "@kindling/source": `./src/${file}.ts`, default: `./dist/${file}.js` });
  const data = (entry: string, files: object = source("browser")) => ({
    ...stub("data", { imports: { "#files": { node: source("node"), default: files } } }),
    "packages/data/src/index.ts": entry,
    "packages/data/src/browser.ts": "export {};",
    "packages/data/src/node.ts": `import "node:fs";`,
  });
  const reachable = [`packages/data/src/node.ts: "node:fs" is reachable from a browser entry`];

  test("passes Node's modules behind the node condition, or as types", () => {
    expect(check(data(`import "#files"; import type { A } from "./node.ts";`))).toEqual([]);
  });

  test.each([`import "./node.ts";`, `await import("./node.ts");`, `import { type A } from "./node.ts";`])(
    "catches %s",
    (entry) => expect(check(data(entry))).toEqual(reachable),
  );

  test("catches a default condition that leads to Node", () => {
    expect(check(data(`import "#files";`, source("node")))).toEqual(reachable);
  });

  test("catches a built-in without its prefix", () => {
    expect(checkNn(`import "fs";`)).toEqual(inNn(`"fs" is reachable from a browser entry`));
  });
});
