import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { repository } from "@kindling/checks/workspace";
import * as esbuild from "esbuild";
import * as vite from "vite";

export const KB = 1024;
const SOURCE = "@kindling/source";

interface Chunk {
  readonly code: string | Uint8Array;
  /** The bytes that it holds of each source file. */
  readonly files: [path: string, bytes: number][];
}

export interface Budget {
  readonly name: string;
  /** Gzipped bytes. */
  readonly limit: number;
  bundle(): Promise<Chunk[]>;
}

export const BUDGETS: readonly Budget[] = [
  { name: "all of @kindling/dispatch", limit: 5 * KB, bundle: () => everyExport("dispatch") },
  { name: "a typical app on the CPU", limit: 100 * KB, bundle: () => typicalApp("backend-webgpu") },
  { name: "a typical app on WebGPU", limit: 100 * KB, bundle: () => typicalApp("backend-cpu") },
  { name: "all of kindling", limit: 230 * KB, bundle: () => everyExport("kindling") },
];

export interface Size {
  /** The sum over all chunks, each gzipped on its own as a server would. */
  gzipped: number;
  /** The share of the code that comes from each package, outside ones too. */
  shares: Map<string, number>;
}

export async function measure(budget: Budget): Promise<Size> {
  const chunks = await budget.bundle();
  const files = chunks.flatMap((chunk: Chunk): Chunk["files"] => chunk.files);
  const total = files.reduce((sum: number, [, bytes]): number => sum + bytes, 0);
  const shares = new Map<string, number>();
  for (const [path, bytes] of files) {
    const name = /.*(?:packages|node_modules)\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1];
    if (name && bytes > 0) shares.set(name, (shares.get(name) ?? 0) + bytes / total);
  }
  const add = (sum: number, { code }: Chunk): number => sum + gzipSync(code, { level: 9 }).length;
  return { gzipped: chunks.reduce(add, 0), shares };
}

/** Lazily loaded chunks count too. */
async function everyExport(id: string): Promise<Chunk[]> {
  const { outputFiles, metafile } = await esbuild.build({
    entryPoints: [`packages/${id}/src/index.ts`],
    absWorkingDir: repository,
    conditions: [SOURCE],
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    outdir: "unwritten",
    write: false,
    metafile: true,
  });
  return Object.values(metafile.outputs).map(({ inputs }, index: number): Chunk => {
    const files = Object.entries(inputs).map(([path, { bytesInOutput }]): [string, number] => [path, bytesInOutput]);
    return { code: outputFiles[index].contents, files };
  });
}

/** What a page downloads of a Vite build of the app, which is all but the chunk of the `unused` backend. */
async function typicalApp(unused: string): Promise<Chunk[]> {
  const { output } = (await vite.build({
    configFile: false,
    logLevel: "error",
    resolve: { conditions: [SOURCE, ...vite.defaultClientConditions] },
    build: { write: false, rolldownOptions: { input: join(import.meta.dirname, "typical-app.ts") } },
  })) as vite.Rolldown.RolldownOutput;
  return output.flatMap((chunk): Chunk[] => {
    if (chunk.type !== "chunk" || chunk.facadeModuleId?.includes(`/${unused}/`)) return [];
    const files = Object.entries(chunk.modules).map(([path, each]): [string, number] => [path, each.renderedLength]);
    return [{ code: chunk.code, files }];
  });
}
