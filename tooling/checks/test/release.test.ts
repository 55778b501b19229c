import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { readWorkspace, repository } from "../src/workspace.ts";
import { scratch } from "./scratch.ts";

const changeset = createRequire(import.meta.url).resolve("@changesets/cli/bin.js");
const read = (path: string) => readFileSync(join(repository, path), "utf8");

/** Applies one changeset to a copy of the real manifests, and names the packages whose version moved. */
function bumpedBy(name: string, bump: string): string[] {
  const before = readWorkspace(repository);
  const manifests = before.packages.map(({ folder, manifest }) => [
    join(relative(repository, folder), "package.json"),
    manifest,
  ]);
  const copy = scratch({
    ...Object.fromEntries(manifests),
    "package.json": before.manifest,
    "pnpm-workspace.yaml": read("pnpm-workspace.yaml"),
    ".changeset/config.json": { ...JSON.parse(read(".changeset/config.json")), changelog: false },
    ".changeset/change.md": `---\n"${name}": ${bump}\n---\n\nA change.\n`,
  });
  execFileSync(process.execPath, [changeset, "version"], { cwd: copy });
  return readWorkspace(copy)
    .packages.filter(({ manifest }, i) => manifest.version !== before.packages[i].manifest.version)
    .map(({ id }) => id);
}

test("every pending changeset names its packages between two lines of dashes", () => {
  const pending = readdirSync(join(repository, ".changeset")).filter((name) => name.endsWith(".md"));
  for (const name of pending) expect(read(`.changeset/${name}`), name).toMatch(/^---\n(".+": \w+\n)+---\n\n\S/);
});

test("a fix to metrics releases metrics alone", () => {
  expect(bumpedBy("@kindling/metrics", "patch")).toEqual(["metrics"]);
});

test("a breaking change to metrics also releases the packages whose range it leaves", () => {
  expect(bumpedBy("@kindling/metrics", "major")).toEqual(["kindling", "metrics", "trainer"]);
});

test("a feature in tensor does not release the packages that have it as a peer", () => {
  const bumped = bumpedBy("@kindling/tensor", "minor");
  expect(bumped).toContain("tensor");
  for (const id of ["nn", "optim", "metrics", "data", "io", "trainer"]) expect(bumped).not.toContain(id);
});
