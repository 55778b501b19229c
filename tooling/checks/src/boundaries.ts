import { isBuiltin } from "node:module";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { type Import, importsOf, isPath, packageNameOf } from "./imports.ts";
import { loadedFrom, mapSpecifier, PLATFORMS, type Platform } from "./resolution.ts";
import { RULES, type Rule } from "./rules.ts";
import {
  contains,
  findPackage,
  type Package,
  readWorkspace,
  runtimeDependencies,
  scriptsUnder,
  type Workspace,
} from "./workspace.ts";

/** One line for each breach of the architecture in the workspace at `root`. */
export function checkBoundaries(root: string): string[] {
  const workspace = readWorkspace(root);
  const problems = new Set<string>();
  for (const owner of workspace.packages) {
    for (const [file, problem] of new PackageCheck(workspace, owner).problems()) {
      problems.add(`${relative(root, file)}: ${problem}`);
    }
  }
  return [...problems];
}

type Problem = [file: string, problem: string];

class PackageCheck {
  readonly #workspace: Workspace;
  readonly #owner: Package;
  /** Apps and tooling have none: they may use whatever they declare. */
  readonly #rule: Rule | undefined;

  constructor(workspace: Workspace, owner: Package) {
    this.#workspace = workspace;
    this.#owner = owner;
    this.#rule = owner.published ? RULES[owner.id] : undefined;
  }

  *problems(): Generator<Problem> {
    const { folder } = this.#owner;
    for (const problem of this.#manifestProblems()) yield [join(folder, "package.json"), problem];
    for (const part of ["src", "test"]) {
      for (const file of scriptsUnder(join(folder, part))) {
        for (const found of importsOf(file)) {
          const problem = this.#importProblem(file, found, part === "src" && this.#owner.published);
          if (problem) yield [file, `"${found.specifier}" ${problem}`];
        }
      }
    }
    if (this.#rule && !this.#rule.nodeOnly) yield* this.#browserProblems();
  }

  *#manifestProblems(): Generator<string> {
    const { manifest, published } = this.#owner;
    const rule = this.#rule;
    if (published && !rule) yield "the package has no row in the table of allowed imports";

    for (const name of Object.keys(runtimeDependencies(manifest))) {
      const sibling = findPackage(this.#workspace, name);
      if (sibling && rule && ![...rule.imports, ...(rule.commandImports ?? [])].includes(sibling.id)) {
        yield `"${name}" is not an allowed dependency`;
      }
      if (!sibling && rule?.core && !this.#isAllowedAndOptional(name)) {
        yield `"${name}" is an outside run-time dependency of a core package`;
      }
    }

    // A peer's range is for users. In the workspace, the same name among devDependencies makes the link.
    for (const [name, range] of Object.entries({ ...runtimeDependencies(manifest), ...manifest.devDependencies })) {
      if (findPackage(this.#workspace, name) && !range.startsWith("workspace:")) {
        yield `"${name}" is not linked with the workspace: protocol`;
      }
    }
  }

  #isAllowedAndOptional(name: string): boolean {
    const { dependencies, optionalDependencies, peerDependenciesMeta } = this.#owner.manifest;
    const { optionalPeers, optional } = this.#rule?.core ?? {};
    if (name in { ...dependencies }) return false;
    if (name in { ...optionalDependencies }) return Boolean(optional?.includes(name));
    return Boolean(optionalPeers?.includes(name) && peerDependenciesMeta?.[name]?.optional);
  }

  /** `shipped` code is held to the table and to run-time dependencies; the rest may use devDependencies too. */
  #importProblem(file: string, { specifier, typeOnly }: Import, shipped: boolean): string | undefined {
    if (isBuiltin(specifier)) return undefined;
    if (isPath(specifier)) return this.#pathProblem(file, specifier);
    if (specifier.startsWith("#")) return this.#aliasProblem(file, { specifier, typeOnly }, shipped);

    const name = packageNameOf(specifier);
    const sibling = findPackage(this.#workspace, name);
    if (sibling && !PLATFORMS.some((platform: Platform): boolean => !!mapSpecifier(sibling, specifier, platform))) {
      return "reaches past the package's public entry";
    }
    if (sibling === this.#owner) return undefined;
    if (sibling && shipped && !this.#mayImport(file, sibling)) return "is not an allowed import";

    const { manifest } = this.#owner;
    const development = { ...this.#workspace.manifest.devDependencies, ...manifest.devDependencies };
    if (name in runtimeDependencies(manifest)) return undefined;
    if (name in development && (!shipped || (typeOnly && !sibling))) return undefined;
    return "is not a declared dependency";
  }

  #pathProblem(file: string, specifier: string): string | undefined {
    const target = resolve(dirname(file), specifier);
    const inside = !specifier.startsWith("file:") && contains(this.#owner, target);
    return inside && !relative(this.#owner.folder, target).includes("node_modules")
      ? undefined
      : "reaches outside the package by path";
  }

  /** An `imports` alias is judged by whatever it stands for, on either platform. */
  #aliasProblem(file: string, { specifier, typeOnly }: Import, shipped: boolean): string | undefined {
    const targets = PLATFORMS.flatMap(
      (platform: Platform): string | string[] => mapSpecifier(this.#owner, specifier, platform) ?? [],
    );
    if (targets.length === 0) return "is not in the package's imports map";
    for (const target of targets) {
      const problem = isAbsolute(target)
        ? this.#pathProblem(file, target)
        : this.#importProblem(file, { specifier: target, typeOnly }, shipped);
      if (problem) return problem;
    }
    return undefined;
  }

  #mayImport(file: string, { id }: Package): boolean {
    if (this.#rule?.imports.includes(id)) return true;
    if (!this.#rule?.commandImports?.includes(id)) return false;
    return !PLATFORMS.some((platform: Platform): boolean =>
      loadedFrom(this.#workspace, this.#owner, platform).has(file),
    );
  }

  *#browserProblems(): Generator<Problem> {
    for (const [file, outside] of loadedFrom(this.#workspace, this.#owner, "browser")) {
      for (const name of outside.filter(isBuiltin)) yield [file, `"${name}" is reachable from a browser entry`];
    }
  }
}
