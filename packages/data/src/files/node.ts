import { readFile } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { explaining } from "../checks.ts";
import { checkSize, type Files, isHidden } from "./files.ts";

const MAX_DEPTH = 16;

interface FolderEntry {
  readonly name: string;
  readonly path: string;
  readonly isFolder: boolean;
}

export const files: Files = {
  areRemote: false,

  async read(path: string, maxBytes: number): Promise<Uint8Array> {
    const stats = await stat(path).catch(plainly("file"));
    if (!stats.isFile()) throw new Error("it is not a file");
    checkSize(stats.size, maxBytes);
    // For a small file, the form with a promise takes twice as long.
    const { buffer, byteOffset, length } = await promisify(readFile)(path);
    return new Uint8Array(buffer, byteOffset, length);
  },

  walk(folder: string, add: (names: string[], path: string | null) => void): Promise<void> {
    const visit = async (path: string, names: string[]): Promise<void> => {
      if (names.length > MAX_DEPTH) throw new Error(`${path}: it is over ${MAX_DEPTH} folders deep. Does a link loop?`);
      for (const entry of await list(path)) {
        add([...names, entry.name], entry.isFolder ? null : entry.path);
        if (entry.isFolder) await visit(entry.path, [...names, entry.name]);
      }
    };
    return visit(folder, []);
  },

  async findIdxFiles(folder: string): Promise<string[]> {
    const entries = (await list(folder)).filter((entry) => !entry.isFolder);
    return ["train", "t10k"].flatMap((split) =>
      ["images-idx3", "labels-idx1"].map((content) => findFile(folder, entries, `${split}-${content}-ubyte`)),
    );
  },
};

/** In the same order on every machine, and without what is hidden. */
async function list(folder: string): Promise<FolderEntry[]> {
  const entries = await explaining(folder, () => readdir(folder, { withFileTypes: true }).catch(plainly("folder")));
  const visible = entries.filter(({ name }) => !isHidden(name)).sort((a, b) => (a.name < b.name ? -1 : 1));
  return Promise.all(
    visible.map(async (entry) => {
      const path = join(folder, entry.name);
      // A broken link counts as a file, so that it is an error only if it is read.
      const target = entry.isSymbolicLink() ? await stat(path).catch(() => entry) : entry;
      return { name: entry.name, path, isFolder: target.isDirectory() };
    }),
  );
}

/** Other spellings: any case, dots or underscores, `test` for `t10k`, and a prefix such as `emnist-digits-`. */
function findFile(folder: string, entries: FolderEntry[], usualName: string): string {
  const spelling = ({ name }: FolderEntry): string =>
    `-${name.toLowerCase().replace(/\.gz$/, "").replace(/[._]/g, "-")}`.replace(/-test(?=-images|-labels)/, "-t10k");
  const exact = entries.find((entry) => spelling(entry) === `-${usualName}`);
  const found = exact ? [exact] : entries.filter((entry) => spelling(entry).endsWith(`-${usualName}`));
  if (found.length === 0) throw new Error(`${folder}: found no ${usualName} or ${usualName}.gz`);
  const other = found.find((entry) => spelling(entry) !== spelling(found[0]));
  if (other) throw new Error(`${folder}: has both ${found[0].name} and ${other.name}. Keep one dataset in a folder.`);
  return found[0].path;
}

function plainly(kind: string): (error: NodeJS.ErrnoException) => never {
  return (cause: NodeJS.ErrnoException): never => {
    throw cause.code === "ENOENT" || cause.code === "ENOTDIR" ? new Error(`no such ${kind}`, { cause }) : cause;
  };
}
