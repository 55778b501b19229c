import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { repository } from "@kindling/checks/workspace";
import { build, type Metafile, type OutputFile } from "esbuild";

export const KB = 1024;

export interface Budget {
  name: string;
  /** By folder name. Every export of each is kept. */
  packages: readonly string[];
  /** What it should weigh. */
  goal: number;
  /** For a bundle that misses its goal: the size above which the tests fail, so that it does not drift further. */
  ceiling?: number;
}

const CORE = ["tensor", "nn", "optim"];

export const BUDGETS: readonly Budget[] = [
  { name: "dispatch", packages: ["dispatch"], goal: 5 * KB },
  { name: "tensor, nn, optim, backend-cpu", packages: [...CORE, "backend-cpu"], goal: 100 * KB, ceiling: 119 * KB },
  {
    name: "tensor, nn, optim, backend-webgpu",
    packages: [...CORE, "backend-webgpu"],
    goal: 100 * KB,
    ceiling: 120 * KB,
  },
  { name: "everything (kindling)", packages: ["kindling"], goal: 180 * KB, ceiling: 226 * KB },
];

export interface Size {
  /** The sum over all chunks, those loaded lazily too, each gzipped on its own as a server would. */
  gzipped: number;
  /** Minified bytes from each package, outside ones too. */
  minified: Map<string, number>;
}

/** Bundles the packages for a browser. */
export async function measure({ packages }: Budget): Promise<Size> {
  // One package alone needs no namespace object around it.
  const exportOf = (id: string, i: number): string =>
    `export * ${i > 0 ? `as p${i}` : ""} from "./${id}/src/index.ts";`;
  const { outputFiles, metafile } = await build({
    stdin: { contents: packages.map(exportOf).join("\n"), resolveDir: join(repository, "packages") },
    absWorkingDir: repository,
    conditions: ["@kindling/source"],
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    outdir: "unwritten",
    write: false,
    metafile: true,
  });
  const add = (sum: number, { contents }: OutputFile): number => sum + gzipSync(contents, { level: 9 }).length;
  return { gzipped: outputFiles.reduce(add, 0), minified: bytesByPackage(metafile) };
}

function bytesByPackage({ outputs }: Metafile): Map<string, number> {
  const bytes = new Map<string, number>();
  for (const { inputs } of Object.values(outputs)) {
    for (const [path, { bytesInOutput }] of Object.entries(inputs)) {
      const name = /.*(?:packages|node_modules)\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1];
      if (name) bytes.set(name, (bytes.get(name) ?? 0) + bytesInOutput);
    }
  }
  return bytes;
}
