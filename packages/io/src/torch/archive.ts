import { membersOf } from "#zip";
import { ELEMENT_TYPES } from "../arrays/elements.ts";
import { explaining, quote } from "../errors.ts";
import { checkSize, MAX_PICKLE_BYTES } from "../limits.ts";
import type { OpenFile } from "../storage/file-storage.ts";
import { isZip } from "../storage/source.ts";
import { unpickle } from "./pickle.ts";
import { elementOf, type Storages } from "./tensors.ts";
import { type Part, partOf } from "./zip/members.ts";

/** What `torch.save` was given, and the storages that its tensors look at. */
export interface Archive {
  readonly root: unknown;
  readonly storages: Storages;
}

const PICKLE_START = 0x80;
const LEGACY_MAGIC = 0x1950a86a20f9469cfc6cn;

export async function openArchive(file: OpenFile): Promise<Archive> {
  const start = await file.read(0, Math.min(file.size, 32));
  if (isZip(start)) return openZip(file);
  if (start[8] === "{".charCodeAt(0))
    throw new Error("not a file from torch.save, but safetensors. Use loadSafetensors.");
  if (start[0] === PICKLE_START) return openLegacy(file);
  const isPointer = new TextDecoder().decode(start).startsWith("version https://git-lfs");
  throw new Error(`not a file from torch.save${isPointer ? ", but a Git LFS pointer to one" : ""}`);
}

/** A folder with the pickle, and a file for each storage. */
async function openZip(file: OpenFile): Promise<Archive> {
  const members = await explaining("truncated or corrupted zip archive", () => membersOf(file));
  const folder = [...members.keys()].find((name) => /^[^/]*\/data\.pkl$/.test(name))?.slice(0, -"data.pkl".length);
  if (!folder) throw new Error("not a file from torch.save, but a zip archive without a data.pkl");
  // Many views may share a storage, whose checksum is then compared once.
  const opened = new Map<string, Promise<Part>>();
  const open = async (name: string): Promise<Part> => {
    const member = members.get(folder + name);
    if (!member) throw new Error(`corrupted: the archive has no ${quote(name)}`);
    const part = opened.get(name) ?? member();
    opened.set(name, part);
    return part;
  };
  const read = async (name: string): Promise<Uint8Array> => {
    const part = await open(name);
    return part.read(0, checkSize(name, part.size, MAX_PICKLE_BYTES));
  };
  checkByteOrder(!members.has(`${folder}byteorder`) || new TextDecoder().decode(await read("byteorder")) === "little");
  return { root: unpickle(await read("data.pkl")).values[0], storages: (key: string) => open(`data/${key}`) };
}

/** Before PyTorch 1.6: five pickles, and then each storage after its count of elements. */
async function openLegacy(file: OpenFile): Promise<Archive> {
  const start = await file.read(0, Math.min(file.size, MAX_PICKLE_BYTES));
  if (unpickle(start).values[0] !== LEGACY_MAGIC) throw new Error("not a file from torch.save, but another pickle");
  const { values, storageIds, end } = unpickle(start, 5);
  const [, , system, root, keys] = values;
  if (!(system instanceof Map && Array.isArray(keys))) throw new Error("corrupted: it does not list its storages");
  checkByteOrder(system.get("little_endian") === true);
  const types = new Map(storageIds.filter(Array.isArray).map(([, type, key]) => [key, type]));
  const parts = new Map<unknown, Part>();
  let at = end;
  for (const key of keys) {
    const length = await partOf(file, at, 8).read(0, 8);
    const count = Number(new DataView(length.buffer, length.byteOffset).getBigUint64(0, true));
    const size = count * ELEMENT_TYPES[elementOf(types.get(key))].bytes;
    parts.set(key, partOf(file, at + 8, size));
    at += 8 + size;
  }
  return { root, storages: async (key: string): Promise<Part> => parts.get(key) ?? partOf(file, 0, 0) };
}

function checkByteOrder(isLittle: boolean): void {
  if (!isLittle) throw new Error("it was saved on a big-endian machine. Load it in PyTorch, and save it again.");
}
