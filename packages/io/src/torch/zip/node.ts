import type { Entry, RandomAccessReader } from "yauzl";
import type { OpenFile } from "../../storage/file-storage.ts";
import { checkCount, checked, checkStored, type Members, type Part, partOf } from "./members.ts";

/** Reads only the archive's directory, so the file may be of any size. */
export async function membersOf(file: OpenFile): Promise<Members> {
  const { default: yauzl } = await import("yauzl");
  const whole = partOf(file, 0, file.size);
  const reader = new (yauzl.RandomAccessReader as unknown as new () => RandomAccessReader)();
  reader.read = (
    buffer: Buffer,
    offset: number,
    length: number,
    position: number,
    done: (error: Error | null) => void,
  ): void => {
    const fill = async (): Promise<void> => {
      buffer.set(await whole.read(position, length), offset);
      done(null);
    };
    fill().catch(done);
  };
  const zip = await yauzl.fromRandomAccessReaderPromise(reader, file.size, { autoClose: false });
  checkCount(zip.entryCount);
  const open = async (entry: Entry): Promise<Part> => {
    checkStored(entry.fileName, entry.compressionMethod === 0 && !entry.isEncrypted());
    const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
    return checked(partOf(file, fileDataStart, entry.uncompressedSize), entry.fileName, entry.crc32);
  };
  const members: Members = new Map();
  for await (const entry of zip.eachEntry()) members.set(entry.fileName, () => open(entry));
  return members;
}
