import CRC32 from "crc-32";
import { quote } from "../../errors.ts";
import { MAX_TORCH_FILES } from "../../limits.ts";
import type { OpenFile } from "../../storage/file-storage.ts";

/** A range of a file. */
export type Part = Pick<OpenFile, "size" | "read">;

/** How to open each file of a zip archive, by its name. */
export type Members = Map<string, () => Promise<Part>>;

export function partOf(file: Part, begin: number, size: number): Part {
  const check = (end: number, limit: number): void => {
    if (!(end <= limit)) throw new Error(`truncated: it has ${limit} bytes, where ${end} are needed`);
  };
  check(begin + size, file.size);
  return {
    size,
    async read(start: number, length: number): Promise<Uint8Array> {
      check(start + length, size);
      return file.read(begin + start, length);
    },
  };
}

const CHECKED_AT_ONCE = 2 ** 22;

/** A member that compares its checksum before its first read. PyTorch writes 0 when it is told to compute none. */
export function checked(part: Part, name: string, checksum: number): Part {
  const check = async (): Promise<void> => {
    let found = 0;
    for (let at = 0; at < part.size; at += CHECKED_AT_ONCE) {
      found = CRC32.buf(await part.read(at, Math.min(CHECKED_AT_ONCE, part.size - at)), found);
    }
    if (found !== (checksum | 0)) throw new Error(`corrupted: the checksum of ${quote(name)} is wrong`);
  };
  let checking: Promise<void> | undefined;
  return {
    size: part.size,
    async read(start: number, length: number): Promise<Uint8Array> {
      if (checksum !== 0) checking ??= check();
      await checking;
      return part.read(start, length);
    },
  };
}

/** Nothing is inflated, so no archive can grow past its own size. */
export function checkStored(name: string, isStored: boolean): void {
  if (!isStored) throw new Error(`${quote(name)} is compressed or encrypted, which torch.save never does`);
}

export function checkCount(count: number): void {
  if (count > MAX_TORCH_FILES) throw new RangeError(`the limit is ${MAX_TORCH_FILES} files in an archive`);
}
