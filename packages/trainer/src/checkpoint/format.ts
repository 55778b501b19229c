import { decodeSafetensors, encodeSafetensors, type HostArray } from "@kindling/io";
import { type Device, scope, type Tensor, tensor } from "@kindling/tensor";
import { isPlainObject } from "@kindling/tensor/internal";
import { flatten, unflatten } from "../support/json.ts";
import type { Checkpoint } from "./checkpoint.ts";

const FORMAT = "kindling-checkpoint";
const VERSION = 1;
const BLANK_CHECKSUM = "0".repeat(64);
/** The checksum is the header's first entry, so its digits are always in the same place. */
const CHECKSUM_AT = 8 + '{"__metadata__":{"checksum":"'.length;
/** The platform hashes only whole buffers, and copies them first. */
const PIECE_BYTES = 2 ** 24;

/** The entries that come before the state fit in these first bytes of a file. */
export const LABEL_BYTES = 256;

/** What the start of a file tells, unchecked, so that one of many can be chosen without reading them all. */
export interface Label {
  /** Milliseconds since 1970. Unlike the file's own time, it survives copying. */
  readonly savedAt: number | null;
  readonly weightsOnly: boolean;
}

/** A checkpoint in ordinary memory. */
export interface HostCheckpoint {
  readonly state: Record<string, unknown>;
  readonly arrays: ReadonlyMap<string, HostArray>;
}

/** Every read starts before the first `await`, so the values are those of one moment. */
export async function downloadCheckpoint(checkpoint: Partial<Checkpoint>): Promise<HostCheckpoint> {
  const tensors = new Map<string, Tensor>();
  const state = flatten(checkpoint, tensors) as Record<string, unknown>;
  const reads = Array.from(tensors, async ([name, each]) => {
    return [name, { dtype: each.dtype, shape: each.shape, data: await each.data() }] as const;
  });
  return { state, arrays: new Map(await Promise.all(reads)) };
}

export function uploadCheckpoint(
  { state, arrays }: HostCheckpoint,
  device: Device | undefined,
  wanted: (part: string) => boolean,
): Checkpoint {
  const upload = (name: string): Tensor => {
    const array = arrays.get(name);
    if (!array) throw new Error(`corrupted: it lacks the tensor "${name}"`);
    return tensor(array.data, { dtype: array.dtype, shape: array.shape, device });
  };
  const parts = Object.fromEntries(Object.entries(state).filter(([part]) => wanted(part)));
  return scope(() => unflatten(parts, upload) as Checkpoint);
}

export async function encodeCheckpoint({ state, arrays }: HostCheckpoint): Promise<Uint8Array> {
  const metadata = {
    checksum: BLANK_CHECKSUM,
    format: FORMAT,
    version: String(VERSION),
    savedAt: new Date().toISOString(),
    weightsOnly: String(!state.training),
    state: JSON.stringify(state),
  };
  const bytes = encodeSafetensors(arrays, { metadata });
  writeChecksum(bytes, await checksumOf(bytes));
  return bytes;
}

/** It overwrites the checksum in `bytes`. */
export async function decodeCheckpoint(bytes: Uint8Array): Promise<HostCheckpoint> {
  const { tensors, metadata } = decodeSafetensors(bytes);
  if (metadata.format !== FORMAT) {
    throw new Error("it is a safetensors file, but not a checkpoint. Read plain weights with io.loadSafetensors.");
  }
  if (Number(metadata.version) > VERSION) {
    throw new Error(`its format is version ${metadata.version}, and this release reads up to ${VERSION}. Upgrade it.`);
  }
  writeChecksum(bytes, BLANK_CHECKSUM);
  if ((await checksumOf(bytes)) !== metadata.checksum) throw new Error("corrupted: its checksum does not match");
  const state: unknown = JSON.parse(metadata.state);
  if (!isPlainObject(state) || !isPlainObject(state.stateDict)) throw new Error("corrupted: it holds no weights");
  return { state, arrays: new Map(Object.entries(tensors)) };
}

export function labelIn(start: Uint8Array): Label {
  const text = new TextDecoder().decode(start);
  const savedAt = Date.parse(/"savedAt":"([^"]+)"/.exec(text)?.[1] ?? "");
  return { savedAt: Number.isNaN(savedAt) ? null : savedAt, weightsOnly: text.includes('"weightsOnly":"true"') };
}

function writeChecksum(bytes: Uint8Array, digits: string): void {
  new TextEncoder().encodeInto(digits, bytes.subarray(CHECKSUM_AT));
}

/** The SHA-256 of the SHA-256s of the file's pieces. */
async function checksumOf(bytes: Uint8Array): Promise<string> {
  const hash = async (data: Uint8Array): Promise<Uint8Array> =>
    new Uint8Array(await crypto.subtle.digest("SHA-256", data as BufferSource));
  const hashes: number[] = [];
  for (let at = 0; at < bytes.length; at += PIECE_BYTES)
    hashes.push(...(await hash(bytes.subarray(at, at + PIECE_BYTES))));
  return Array.from(await hash(Uint8Array.from(hashes)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
