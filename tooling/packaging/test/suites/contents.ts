import { readFileSync } from "node:fs";
import { checkPackage, createPackageFromTarballData } from "@arethetypeswrong/core";
import { publint } from "publint";
import { formatMessage } from "publint/utils";
import { describe, expect, test } from "vitest";
import { PACKAGES, type Tarballs } from "../../src/consumer/tarballs.ts";

export function testContents(tarballs: Tarballs) {
  describe.each(PACKAGES)("the tarball of $id", (owner) => {
    const read = () => new Uint8Array(readFileSync(tarballs.pathOf(owner)));

    test("passes publint", async () => {
      const { messages, pkg } = await publint({ pack: { tarball: read().buffer }, level: "warning" });
      expect(messages.map((message) => formatMessage(message, pkg, { color: false }))).toEqual([]);
    });

    test("passes Are the Types Wrong, as an ES module", async () => {
      const result = await checkPackage(createPackageFromTarballData(read()));
      expect(result.types).toEqual({ kind: "included" });
      const ofCommonJs = (problem) =>
        /^(node10|node16-cjs)$/.test(problem.resolutionKind) || problem.resolutionOption === "node10";
      expect(result.problems.filter((problem) => !ofCommonJs(problem))).toEqual([]);
    });

    test("holds the licence, the README and built code, and nothing else", () => {
      const folder = `/node_modules/${owner.manifest.name}/`;
      const files = createPackageFromTarballData(read()).listFiles();
      const others = files
        .map((path) => path.replace(folder, ""))
        .filter((path) => !/^(dist|bin)\/.*\.(js|d\.ts)$/.test(path));
      expect(others.filter((path) => path !== "CHANGELOG.md").sort()).toEqual(["LICENSE", "README.md", "package.json"]);
    });
  });
}
