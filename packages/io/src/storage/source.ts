import { storage } from "#storage";
import { explaining } from "../errors.ts";

/** A path in `storage`, or a file's bytes. */
export type Source = string | Uint8Array | ArrayBuffer;

/** Decodes a source, with its path in any error. */
export async function decodeSource<R>(source: Source, decode: (bytes: Uint8Array) => R | Promise<R>): Promise<R> {
  if (source instanceof Uint8Array) return decode(source);
  if (source instanceof ArrayBuffer) return decode(new Uint8Array(source));
  if (typeof source !== "string") throw new TypeError("expected a path, a Uint8Array or an ArrayBuffer");
  const bytes = await storage.read(source);
  return explaining(source, async () => decode(bytes));
}
