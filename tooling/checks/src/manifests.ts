import { existsSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { type Import, importsOf, packageNameOf } from "./imports.ts";
import { RULES } from "./rules.ts";
import {
  type Manifest,
  type Package,
  publishedPackages,
  readWorkspace,
  runtimeDependencies,
  scriptsUnder,
  type Workspace,
} from "./workspace.ts";

const TENSOR = "@kindling/tensor";
const SHARED_FIELDS = ["license", "type", "engines", "repository", "homepage", "bugs", "author"];

/** One line for each thing that a published package's manifest or README lacks, or should not have. */
export function checkManifests(root: string): string[] {
  const workspace = readWorkspace(root);
  return publishedPackages(workspace).flatMap((owner: Package): string[] =>
    [...metadataProblems(workspace, owner), ...unusedDependencies(owner), ...peerProblems(owner)].map(
      (problem: string): string => `${relative(root, owner.folder)}: ${problem}`,
    ),
  );
}

function* metadataProblems(workspace: Workspace, { folder, manifest }: Package): Generator<string> {
  if (!manifest.description) yield "it has no description";
  for (const field of SHARED_FIELDS) {
    const [own, shared] = [manifest, workspace.manifest].map((from: Manifest): string =>
      JSON.stringify(Reflect.get(from, field)),
    );
    if (own !== shared) yield `"${field}" is ${own}, but the repository's is ${shared}`;
  }
  const readme = join(folder, "README.md");
  if (!existsSync(readme)) yield "it has no README.md";
  else if (!/^```ts$/m.test(readFileSync(readme, "utf8"))) yield "its README.md has no example that runs";
}

function* unusedDependencies({ folder, manifest }: Package): Generator<string> {
  const files = scriptsUnder(join(folder, "src"));
  const used = new Set(files.flatMap(importsOf).map(({ specifier }: Import): string => packageNameOf(specifier)));
  for (const name of Object.keys(runtimeDependencies(manifest))) {
    if (!used.has(name)) yield `"${name}" is a dependency that its source never imports`;
  }
}

/** A caret would pin a 0.x version's minor, and every release of `tensor` would then release its dependents. */
function* peerProblems({ id, manifest }: Package): Generator<string> {
  if (!RULES[id]?.imports.includes("tensor") || RULES[id].installsTensor) return;
  const wide = /^>=[\d.]+ <\d+$/.test(manifest.peerDependencies?.[TENSOR] ?? "");
  if (!wide || TENSOR in { ...manifest.dependencies, ...manifest.optionalDependencies }) {
    yield `"${TENSOR}" must be a peer dependency only, with a wide range such as ">=0.1.0 <2"`;
  }
}
