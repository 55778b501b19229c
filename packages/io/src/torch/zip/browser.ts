import { type UnzipFileInfo, unzipSync } from "fflate";
import { checkSize } from "../../limits.ts";
import type { OpenFile } from "../../storage/file-storage.ts";
import { openSource } from "../../storage/source.ts";
import { storedChecksums } from "../../zip-checksums.ts";
import { checkCount, checked, checkStored, type Members, type Part } from "./members.ts";

/** Reads the whole file: the libraries that read a part of one are each several times the size of this folder. */
export async function membersOf(file: OpenFile): Promise<Members> {
  const members: Members = new Map();
  let [count, total] = [0, 0];
  const filter = ({ name, size, compression }: UnzipFileInfo): boolean => {
    const position = count++;
    checkCount(count);
    total = checkSize("its files", total + size, file.size);
    members.set(name, async (): Promise<Part> => {
      checkStored(name, compression === 0);
      return checked(await openSource(contents[name]), name, checksums[position]);
    });
    return compression === 0;
  };
  const bytes = await file.read(0, checkSize("the file", file.size));
  const contents = unzipSync(bytes, { filter });
  const checksums = storedChecksums(bytes);
  return members;
}
