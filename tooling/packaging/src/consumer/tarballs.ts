import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Package, publishedPackages, readWorkspace, repository } from "@kindling/checks/workspace";
import { run } from "./shell.ts";

export const PACKAGES: readonly Package[] = publishedPackages(readWorkspace(repository));

const ADDON = `@koromix/koffi-${process.platform}-${process.arch}`;

/** The built packages as they would be published, and projects outside the repository that install them. */
export class Tarballs {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Without `pnpm` on the path, as under `npx pnpm`, the one that runs the tests still names itself. */
  async pack(): Promise<void> {
    const started = process.env.npm_execpath ?? "";
    const [command, ...first] = /pnpm\.c?js$/.test(started) ? [process.execPath, started] : ["pnpm"];
    await run(repository, command, ...first, "--filter=./packages/*", "pack", `--pack-destination=${this.#folder}`);
  }

  pathOf({ manifest: { name, version } }: Package): string {
    return join(this.#folder, `${name.replace("@", "").replace("/", "-")}-${version}.tgz`);
  }

  /** Makes a project in which npm has installed these packages, by folder name, or all. Returns its folder. */
  async install(name: string, ids?: readonly string[]): Promise<string> {
    const project = join(this.#folder, name);
    const paths = PACKAGES.filter(({ id }: Package): boolean => ids?.includes(id) ?? true).map(this.pathOf, this);
    const hasAddon = ids?.includes("backend-cpu") ?? true;
    // npm goes on in silence when it cannot fetch an optional package, and koffi then compiles its addon by itself.
    for (const cache of ["--prefer-offline", "--prefer-online"]) {
      rmSync(project, { recursive: true, force: true });
      writeFiles(project, { "package.json": JSON.stringify({ private: true, type: "module" }) });
      await run(project, "npm", "install", cache, "--no-audit", "--no-fund", "--engine-strict", ...paths);
      if (!hasAddon || existsSync(join(project, "node_modules", ADDON))) return project;
    }
    throw new Error(`npm twice left out the optional package ${ADDON}, as it does when the registry fails to serve it`);
  }
}

export function writeFiles(folder: string, files: Readonly<Record<string, string>>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}
