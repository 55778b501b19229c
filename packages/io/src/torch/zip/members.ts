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

/** Nothing is inflated, so no archive can grow past its own size. */
export function checkStored(name: string, isStored: boolean): void {
  if (!isStored) throw new Error(`${quote(name)} is compressed or encrypted, which torch.save never does`);
}

export function checkCount(count: number): void {
  if (count > MAX_TORCH_FILES) throw new RangeError(`the limit is ${MAX_TORCH_FILES} files in an archive`);
}
