import { files } from "#files";
import { isHidden } from "./files.ts";
import type { Source } from "./source.ts";

/** A path in Node. In a browser, the `files` of an `<input type="file" webkitdirectory>`. */
export type Folder = string | ArrayLike<Blob & { readonly webkitRelativePath: string }>;

export interface NestedFile {
  /** The names on the way from the folder to the file. */
  readonly parts: readonly string[];
  readonly source: Source;
}

/** Every visible file at any depth, and the folders directly inside, in the same order on every machine. */
export async function walkFolder(folder: Folder): Promise<{ files: NestedFile[]; subFolders: string[] }> {
  const found: NestedFile[] = [];
  const subFolders = new Set<string>();
  const add = (names: string[], source: Source | null): void => {
    if (names.some(isHidden)) return;
    // macOS stores accents as characters of their own.
    const parts = names.map((name) => name.normalize());
    if (source === null || parts.length > 1) subFolders.add(parts[0]);
    if (source !== null) found.push({ parts, source });
  };
  if (typeof folder === "string") await files.walk(folder, add);
  else for (const file of Array.from(folder)) add(file.webkitRelativePath.split("/").slice(1), file);
  found.sort((a, b) => (a.parts.join("\0") < b.parts.join("\0") ? -1 : 1));
  return { files: found, subFolders: [...subFolders].sort() };
}
