import { storage } from "#storage";
import { explaining } from "../errors.ts";
import { checkSize } from "../limits.ts";

/** A path in `storage`, or a file's bytes, such as a `File` that the user chose. */
export type Source = string | Uint8Array | ArrayBuffer | Blob;

export function isZip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x50 && bytes[1] === 0x4b;
}

/** Decodes a source, with its path in any error. */
export async function decodeSource<R>(source: Source, decode: (bytes: Uint8Array) => R | Promise<R>): Promise<R> {
  if (source instanceof Uint8Array) return decode(source);
  if (source instanceof ArrayBuffer) return decode(new Uint8Array(source));
  if (source instanceof Blob) {
    checkSize("the file", source.size);
    return decode(new Uint8Array(await source.arrayBuffer()));
  }
  if (typeof source !== "string") throw new TypeError("expected a path, a Uint8Array, an ArrayBuffer or a Blob");
  const bytes = await storage.read(source);
  return explaining(source, async () => decode(bytes));
}
