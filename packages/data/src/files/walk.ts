import { isHidden, listFolder, type Source } from "./source.ts";

const MAX_DEPTH = 16;

/** A path in Node. In a browser, the `files` of an `<input type="file" webkitdirectory>`. */
export type Folder = string | ArrayLike<Blob & { readonly webkitRelativePath: string }>;

export interface NestedFile {
  /** The names on the way from the folder to the file. */
  readonly parts: readonly string[];
  readonly source: Source;
}

/** Every visible file at any depth, and the folders directly inside, in the same order on every machine. */
export async function walkFolder(folder: Folder): Promise<{ files: NestedFile[]; subFolders: string[] }> {
  const files: NestedFile[] = [];
  const subFolders = new Set<string>();
  const add = (names: string[], source: Source | null): void => {
    if (names.some(isHidden)) return;
    // macOS stores accents as characters of their own.
    const parts = names.map((name) => name.normalize());
    if (source === null || parts.length > 1) subFolders.add(parts[0]);
    if (source !== null) files.push({ parts, source });
  };
  const visit = async (path: string, names: string[]): Promise<void> => {
    if (names.length > MAX_DEPTH) throw new Error(`${path}: it is over ${MAX_DEPTH} folders deep. Does a link loop?`);
    for (const entry of await listFolder(path)) {
      add([...names, entry.name], entry.isFolder ? null : entry.path);
      if (entry.isFolder) await visit(entry.path, [...names, entry.name]);
    }
  };
  if (typeof folder === "string") await visit(folder, []);
  else for (const file of Array.from(folder)) add(file.webkitRelativePath.split("/").slice(1), file);
  files.sort((a, b) => (a.parts.join("\0") < b.parts.join("\0") ? -1 : 1));
  return { files, subFolders: [...subFolders].sort() };
}
