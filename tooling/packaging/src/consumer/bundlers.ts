import { join } from "node:path";
import { promisify } from "node:util";
import * as esbuild from "esbuild";
import * as vite from "vite";
import webpack from "webpack";
import { writeFiles } from "./tarballs.ts";

/** Makes a minified site in `project`/dist of `project`/src/index.js, and resolves to the bundler's warnings. */
export type Bundler = (project: string) => Promise<string[]>;

const page = (script: string): string =>
  `<!doctype html><link rel="icon" href="data:,"><script type="module" src="${script}"></script>`;

/** Each as it comes. The only settings are those that ask for a production build. */
export const BUNDLERS: Readonly<Record<string, Bundler>> = {
  async Vite(project: string): Promise<string[]> {
    writeFiles(project, { "index.html": page("./src/index.js") });
    const warnings: string[] = [];
    const warn = (message: string): void => void warnings.push(message);
    await vite.build({ root: project, customLogger: { ...vite.createLogger("silent"), warn, warnOnce: warn } });
    return warnings;
  },

  async webpack(project: string): Promise<string[]> {
    const compiler = webpack({ mode: "production", context: project, output: { path: join(project, "dist") } });
    const stats = await promisify(compiler.run.bind(compiler))();
    if (stats?.hasErrors()) throw new Error(stats.toString("errors-only"));
    writeFiles(project, { "dist/index.html": page("./main.js") });
    return stats?.compilation.warnings.map(({ message }: Error): string => message) ?? [];
  },

  async esbuild(project: string): Promise<string[]> {
    const options = { bundle: true, minify: true, format: "esm", outdir: "dist" } as const;
    const { warnings } = await esbuild.build({ ...options, absWorkingDir: project, entryPoints: ["src/index.js"] });
    writeFiles(project, { "dist/index.html": page("./index.js") });
    return warnings.map(({ text }: esbuild.Message): string => text);
  },
};
