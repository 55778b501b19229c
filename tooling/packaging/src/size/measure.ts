import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { repository } from "@kindling/checks/workspace";
import * as esbuild from "esbuild";
import * as vite from "vite";

export const KB = 1024;
const SOURCE = "@kindling/source";

interface Chunk {
  readonly name: string;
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
  { name: "a typical app on the CPU", limit: 100 * KB, bundle: () => typicalApp("backend-cpu/src/index.ts") },
  {
    name: "a typical app on WebGPU",
    limit: 100 * KB,
    bundle: () => typicalApp("backend-webgpu/src/device/start-backend.ts"),
  },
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
  return Object.entries(metafile.outputs).map(([name, { inputs }], index: number): Chunk => {
    const files = Object.entries(inputs).map(([path, { bytesInOutput }]): [string, number] => [path, bytesInOutput]);
    return { name, code: outputFiles[index].contents, files };
  });
}

/** What a page downloads of a Vite build of the app: its entry, the file that loads its `backend`, and their imports. */
async function typicalApp(backend: string): Promise<Chunk[]> {
  const chunks = await buildTypicalApp();
  const downloaded = new Set(
    chunks.filter(({ isEntry, facadeModuleId }) => isEntry || facadeModuleId?.endsWith(backend)),
  );
  for (const { imports } of downloaded) {
    for (const chunk of chunks) if (imports.includes(chunk.fileName)) downloaded.add(chunk);
  }
  return Array.from(downloaded, ({ fileName, code, modules }): Chunk => {
    const files = Object.entries(modules).map(([path, each]): [string, number] => [path, each.renderedLength]);
    return { name: fileName, code, files };
  });
}

/** Every chunk, the entry first. */
export async function buildTypicalApp(): Promise<vite.Rolldown.OutputChunk[]> {
  const { output } = (await vite.build({
    configFile: false,
    logLevel: "error",
    resolve: { conditions: [SOURCE, ...vite.defaultClientConditions] },
    build: { write: false, rolldownOptions: { input: join(import.meta.dirname, "typical-app.ts") } },
  })) as vite.Rolldown.RolldownOutput;
  return output.filter((file) => file.type === "chunk");
}
