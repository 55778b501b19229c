import { type HostArray, type OpenFile, storage, type Write } from "@kindling/io";
import { keepingBlocks, SafetensorsFile, safetensorsBlocks } from "@kindling/io/internal";
import type { Tensor } from "@kindling/tensor";
import { isPlainObject } from "@kindling/tensor/internal";

const FORMAT = "kindling-checkpoint";
const VERSION = 1;
const BLANK_CHECKSUM = "0".repeat(64);
/** The checksum is the header's first entry, so its digits are always in the same place. */
const CHECKSUM_AT = 8 + '{"__metadata__":{"checksum":"'.length;
/** The checksum is the SHA-256 of the SHA-256s of pieces of this size, as the platform hashes only whole buffers. */
const PIECE_BYTES = 2 ** 24;

/** The entries that come before the state fit in these first bytes of a file. */
export const LABEL_BYTES = 256;

/** What the start of a file tells, unchecked, so that one of many can be chosen without reading them all. */
export interface Label {
  /** Milliseconds since 1970. Unlike the file's own time, it survives copying. */
  readonly savedAt: number | null;
  readonly weightsOnly: boolean;
}

/** A checkpoint as JSON, and the tensors that the JSON names. */
export interface FlatCheckpoint {
  readonly state: Record<string, unknown>;
  readonly tensors: ReadonlyMap<string, Tensor | HostArray>;
}

/** Writes the same file to each path, a piece at a time. The tensors must not change meanwhile. */
export async function writeCheckpoint(paths: readonly string[], { state, tensors }: FlatCheckpoint): Promise<void> {
  const metadata = {
    checksum: BLANK_CHECKSUM,
    format: FORMAT,
    version: String(VERSION),
    savedAt: new Date().toISOString(),
    weightsOnly: String(!state.training),
    state: JSON.stringify(state),
  };
  const contents = async (write: Write): Promise<void> => {
    const hashes: number[][] = [];
    for await (const piece of safetensorsBlocks(keepingBlocks([...tensors]), metadata, PIECE_BYTES)) {
      const [digest] = await Promise.all([hash(piece), write(piece, hashes.length * PIECE_BYTES)]);
      hashes.push(digest);
    }
    await write(new TextEncoder().encode(await checksumOf(hashes)), CHECKSUM_AT);
  };
  for (const path of paths) await storage.write(path, contents);
}

/** Checks a whole file, and gives its state and the means to load its tensors. The caller closes `file`. */
export async function openCheckpoint(
  file: OpenFile,
): Promise<{ state: Record<string, unknown>; tensors: SafetensorsFile }> {
  const tensors = await new SafetensorsFile().add(file);
  const { metadata } = tensors;
  if (metadata.format !== FORMAT) {
    throw new Error("it is a safetensors file, but not a checkpoint. Read plain weights with io.loadSafetensors.");
  }
  if (Number(metadata.version) > VERSION) {
    throw new Error(`its format is version ${metadata.version}, and this release reads up to ${VERSION}. Upgrade it.`);
  }
  const hashes: number[][] = [];
  for (let at = 0; at < file.size; at += PIECE_BYTES) {
    const piece = await file.read(at, Math.min(PIECE_BYTES, file.size - at));
    if (at === 0) new TextEncoder().encodeInto(BLANK_CHECKSUM, piece.subarray(CHECKSUM_AT));
    hashes.push(await hash(piece));
  }
  if ((await checksumOf(hashes)) !== metadata.checksum) throw new Error("corrupted: its checksum does not match");
  const state: unknown = JSON.parse(metadata.state);
  if (!isPlainObject(state) || !isPlainObject(state.stateDict)) throw new Error("corrupted: it holds no weights");
  return { state, tensors };
}

export function labelIn(start: Uint8Array): Label {
  const text = new TextDecoder().decode(start);
  const savedAt = Date.parse(/"savedAt":"([^"]+)"/.exec(text)?.[1] ?? "");
  return { savedAt: Number.isNaN(savedAt) ? null : savedAt, weightsOnly: text.includes('"weightsOnly":"true"') };
}

async function hash(data: Uint8Array): Promise<number[]> {
  return [...new Uint8Array(await crypto.subtle.digest("SHA-256", data as BufferSource))];
}

async function checksumOf(hashes: number[][]): Promise<string> {
  return (await hash(Uint8Array.from(hashes.flat()))).map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
