import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { checkSize, type Files, type FolderEntry } from "./files.ts";

export const files: Files = {
  async read(path: string, maxBytes: number): Promise<Uint8Array> {
    const stats = await stat(path).catch(plainly("file"));
    if (!stats.isFile()) throw new Error("it is not a file");
    checkSize(stats.size, maxBytes);
    const { buffer, byteOffset, length } = await readFile(path);
    return new Uint8Array(buffer, byteOffset, length);
  },

  async list(folder: string): Promise<FolderEntry[]> {
    const entries = await readdir(folder, { withFileTypes: true }).catch(plainly("folder"));
    return Promise.all(
      entries.map(async (entry) => {
        const path = join(folder, entry.name);
        // A broken link counts as a file, so that it is an error only if it is read.
        const target = entry.isSymbolicLink() ? await stat(path).catch(() => entry) : entry;
        return { name: entry.name, path, isFolder: target.isDirectory() };
      }),
    );
  },
};

function plainly(kind: string): (error: NodeJS.ErrnoException) => never {
  return (cause: NodeJS.ErrnoException): never => {
    throw cause.code === "ENOENT" || cause.code === "ENOTDIR" ? new Error(`no such ${kind}`, { cause }) : cause;
  };
}
