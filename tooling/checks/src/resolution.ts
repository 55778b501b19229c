import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { resolve as resolveInManifest } from "resolve.exports";
import { importsOf, isPath, packageNameOf } from "./imports.ts";
import { contains, findPackage, isScript, type Package, type Workspace } from "./workspace.ts";

export type Platform = "node" | "browser";
export const PLATFORMS: readonly Platform[] = ["node", "browser"];

/** Where the package's `exports` or `imports` send a specifier: a path, another module's name, or nowhere. */
export function mapSpecifier({ folder, manifest }: Package, specifier: string, platform: Platform): string | undefined {
  const options = { browser: platform === "browser", conditions: ["@kindling/source"] };
  try {
    const target = resolveInManifest(manifest, specifier, options)?.[0];
    return target && isPath(target) ? join(folder, target) : target;
  } catch {
    return undefined; // It throws for a specifier that the manifest does not map.
  }
}

/** The files that users of the package import, on one platform. */
export function entryFiles(owner: Package, platform: Platform): string[] {
  const subpaths = Object.keys(owner.manifest.exports ?? {}).filter((key: string): boolean => key.startsWith("./"));
  return [".", ...subpaths].flatMap(
    (subpath: string): string[] | string => mapSpecifier(owner, subpath, platform) ?? [],
  );
}

/** A path if the specifier leads to a file of the workspace, otherwise the outside module's name. */
export function follow(workspace: Workspace, file: string, specifier: string, platform: Platform): string {
  if (isPath(specifier)) return resolve(dirname(file), specifier);
  const owner = specifier.startsWith("#")
    ? workspace.packages.find((candidate: Package): boolean => contains(candidate, file))
    : findPackage(workspace, packageNameOf(specifier));
  return (owner && mapSpecifier(owner, specifier, platform)) ?? specifier;
}

/** Every file loaded at run time from the package's entry points, with the outside modules that each loads. */
export function loadedFrom(workspace: Workspace, start: Package, platform: Platform): Map<string, string[]> {
  const loaded = new Map<string, string[]>();
  const visit = (file: string): void => {
    if (loaded.has(file) || !isScript(file) || !existsSync(file)) return;
    const outside: string[] = [];
    loaded.set(file, outside);
    for (const { specifier, typeOnly } of importsOf(file)) {
      if (typeOnly) continue;
      const target = follow(workspace, file, specifier, platform);
      if (target.startsWith(workspace.root)) visit(target);
      else outside.push(target);
    }
  };
  entryFiles(start, platform).forEach(visit);
  return loaded;
}
