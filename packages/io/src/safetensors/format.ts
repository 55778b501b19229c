import { entriesOf } from "../arrays/host-array.ts";
import { quote } from "../errors.ts";

/** A file is the length of its JSON header in this many bytes, the header, and the tensors' bytes. */
export const LENGTH_BYTES = 8;
export const METADATA_KEY = "__metadata__";

/** The contents of a safetensors file. */
export interface Safetensors<T> {
  readonly tensors: Record<string, T>;
  /** Empty if the file has none. */
  readonly metadata: Record<string, string>;
}

export interface SafetensorsOptions {
  /** Text to store in the header. */
  readonly metadata?: Readonly<Record<string, string>>;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function checkMetadata(metadata: unknown): Record<string, string> {
  if (!isObject(metadata)) throw new TypeError(`metadata must be an object of strings, not ${quote(metadata)}`);
  const checked = entriesOf(metadata).map(([key, value]) => {
    if (typeof value === "string") return [key, value];
    throw new TypeError(`metadata ${quote(key)} must be a string, not ${quote(value)}`);
  });
  return Object.fromEntries(checked);
}
