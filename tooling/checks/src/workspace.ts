import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Exports, Imports } from "resolve.exports";

type Ranges = Record<string, string>;

export interface Manifest {
  name: string;
  version?: string;
  private?: boolean;
  description?: string;
  license?: string;
  type?: string;
  engines?: Ranges;
  bin?: Record<string, string>;
  exports?: Exports;
  imports?: Imports;
  dependencies?: Ranges;
  optionalDependencies?: Ranges;
  peerDependencies?: Ranges;
  peerDependenciesMeta?: Record<string, { optional?: boolean }>;
  devDependencies?: Ranges;
}

export interface Package {
  /** The folder's own name, such as "tensor". */
  id: string;
  folder: string;
  /** Whether it lives in packages/. */
  published: boolean;
  manifest: Manifest;
}

export interface Workspace {
  root: string;
  manifest: Manifest;
  packages: Package[];
}

/** The root of this repository. */
export const repository: string = fileURLToPath(new URL("../../..", import.meta.url));

function readManifest(folder: string): Manifest {
  return JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
}

export function readWorkspace(root: string): Workspace {
  const packages: Package[] = [];
  for (const group of ["packages", "apps", "tooling"]) {
    if (!existsSync(join(root, group))) continue;
    for (const id of readdirSync(join(root, group))) {
      const folder = join(root, group, id);
      if (!existsSync(join(folder, "package.json"))) continue;
      packages.push({ id, folder, published: group === "packages", manifest: readManifest(folder) });
    }
  }
  return { root, manifest: readManifest(root), packages };
}

export function publishedPackages({ packages }: Workspace): Package[] {
  return packages.filter(({ published }: Package): boolean => published);
}

export function findPackage(workspace: Workspace, name: string): Package | undefined {
  return workspace.packages.find(({ manifest }: Package): boolean => manifest.name === name);
}

export function contains({ folder }: Package, path: string): boolean {
  return path.startsWith(folder + sep);
}

/** What installing the package brings along, or asks for. */
export function runtimeDependencies({ dependencies, optionalDependencies, peerDependencies }: Manifest): Ranges {
  return { ...peerDependencies, ...optionalDependencies, ...dependencies };
}

export function isScript(path: string): boolean {
  return /\.[cm]?[jt]sx?$/.test(path);
}

export function scriptsUnder(folder: string): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path: string): boolean => isScript(path) && !path.split(sep).includes("node_modules"))
    .map((path: string): string => join(folder, path));
}
