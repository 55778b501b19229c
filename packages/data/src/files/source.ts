import { files } from "#files";
import { explaining } from "../checks.ts";
import { checkSize, type FolderEntry } from "./files.ts";

/** A file's bytes, or where it is: a path in Node, a URL in a browser. */
export type Source = string | Uint8Array | ArrayBuffer;

/** For messages: the path, or `role` if there is none. */
export function nameOf(source: Source, role: string): string {
  return typeof source === "string" ? source : role;
}

export async function readSource(source: Source, maxBytes: number): Promise<Uint8Array> {
  if (typeof source === "string") return files.read(source, maxBytes);
  const bytes = source instanceof ArrayBuffer ? new Uint8Array(source) : source;
  if (!(bytes instanceof Uint8Array)) throw new TypeError("expected a path, a Uint8Array or an ArrayBuffer");
  checkSize(bytes.length, maxBytes);
  return bytes;
}

/** In the same order on every machine, and without what operating systems hide in folders. */
export async function listFolder(folder: string): Promise<FolderEntry[]> {
  const entries = await explaining(folder, () => files.list(folder));
  return entries.filter(({ name }) => !/^(\.|__MACOSX$)/.test(name)).sort((a, b) => (a.name < b.name ? -1 : 1));
}
