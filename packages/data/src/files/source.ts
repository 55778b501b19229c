import { files } from "#files";
import { checkSize } from "./files.ts";

/** A file's bytes, a `File` that the user chose, or where it is: a path in Node, a URL in a browser. */
export type Source = string | Uint8Array | ArrayBuffer | Blob;

/** For messages: the path, or `role` if there is none. */
export function nameOf(source: Source, role: string): string {
  if (source instanceof File) return source.webkitRelativePath || source.name;
  return typeof source === "string" ? source : role;
}

export async function readSource(source: Source, maxBytes: number): Promise<Uint8Array> {
  if (typeof source === "string") return files.read(source, maxBytes);
  if (source instanceof Blob) {
    checkSize(source.size, maxBytes);
    return new Uint8Array(await source.arrayBuffer());
  }
  const bytes = source instanceof ArrayBuffer ? new Uint8Array(source) : source;
  if (!(bytes instanceof Uint8Array)) throw new TypeError("expected a path, a Uint8Array, an ArrayBuffer or a Blob");
  checkSize(bytes.length, maxBytes);
  // Node's Buffer is a Uint8Array whose slices behave differently.
  return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
}
