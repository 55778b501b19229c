import { storage } from "#storage";
import { explaining } from "../errors.ts";
import { type OpenFile, openBlob, readWhole } from "./file-storage.ts";

/** A path in `storage`, or a file's bytes, such as a `File` that the user chose. */
export type Source = string | Uint8Array | ArrayBuffer | Blob;

export function isZip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x50 && bytes[1] === 0x4b;
}

export async function openSource(source: Source): Promise<OpenFile> {
  if (typeof source === "string") return storage.open(source);
  if (source instanceof Blob) return openBlob(source);
  const bytes = source instanceof ArrayBuffer ? new Uint8Array(source) : source;
  if (!(bytes instanceof Uint8Array)) throw new TypeError("expected a path, a Uint8Array, an ArrayBuffer or a Blob");
  return {
    size: bytes.length,
    read: async (start: number, length: number): Promise<Uint8Array> => bytes.subarray(start, start + length),
    close: async (): Promise<void> => {},
  };
}

/** Runs `work`, with the source's path in any error. */
export function about<R>(source: Source, work: () => Promise<R>): Promise<R> {
  return typeof source === "string" ? explaining(source, work) : work();
}

/** Decodes all of a source at once. */
export async function decodeSource<R>(source: Source, decode: (bytes: Uint8Array) => R): Promise<R> {
  const file = await openSource(source);
  return about(source, async () => decode(await readWhole(file)));
}
