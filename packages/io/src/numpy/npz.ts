import { checkOptions, is } from "@kindling/tensor/internal";
import CRC32 from "crc-32";
import { type UnzipFileInfo, unzipSync, zipSync } from "fflate";
import { entriesOf, type HostArray, type LoadOptions, type Named } from "../arrays/host-array.ts";
import { explainingSync, quote, UnsupportedArray } from "../errors.ts";
import { checkSize, MAX_NPZ_ARRAYS } from "../limits.ts";
import { isZip } from "../storage/source.ts";
import { storedChecksums } from "../zip-checksums.ts";
import { decodeNpy, encodeNpy } from "./npy.ts";

export interface NpzOptions {
  /** Deflates the arrays, like `savez_compressed`. False by default. */
  readonly compress?: boolean;
}

const SUFFIX = ".npy";

/**
 * Checks a whole `.npz` file and unpacks it into ordinary memory. It touches no device. An array that no tensor can
 * hold, such as one of strings, is not among the keys, and asking for it throws the reason.
 */
export function decodeNpz(bytes: Uint8Array, options: Pick<LoadOptions, "dtype"> = {}): Record<string, HostArray> {
  if (!isZip(bytes)) throw new Error(`not an .npz file${bytes[0] === 0x93 ? ", but an .npy file. Use loadNpy." : ""}`);
  const names = checkedNames(bytes);
  const checksums = explainingSync("corrupted zip archive", () => storedChecksums(bytes));
  if (checksums.length !== names.length) throw new Error("corrupted zip archive: it miscounts its files");
  const members = explainingSync("corrupted zip archive", () => unzipSync(bytes));
  const arrays = new Map<string, HostArray>();
  const refused = new Map<string, Error>();
  let size = 0;
  names.forEach((name, i) => {
    const key = name.slice(0, -SUFFIX.length);
    try {
      const array = explainingSync(`array ${quote(key)}`, () => {
        if (CRC32.buf(members[name]) !== checksums[i]) throw new Error("corrupted: its checksum is wrong");
        return decodeNpy(members[name], options);
      });
      size = checkSize("the arrays", size + array.data.byteLength);
      arrays.set(key, array);
    } catch (error) {
      if (!((error as Error).cause instanceof UnsupportedArray)) throw error;
      refused.set(key, error as Error);
    }
  });
  const result = Object.fromEntries(arrays);
  for (const [key, error] of refused) {
    if (arrays.size === 0) throw error;
    console.warn(`kindling: leaving out ${error.message}`);
    Object.defineProperty(result, key, {
      get(): never {
        throw error;
      },
    });
  }
  return result;
}

/** The bytes of an `.npz` file. The same arguments always give the same bytes. */
export function encodeNpz(arrays: Named<HostArray>, options: NpzOptions = {}): Uint8Array<ArrayBuffer> {
  const { compress } = checkOptions("", options, { compress: is.boolean.default(false) });
  const members = entriesOf(arrays).map(([name, array]) => {
    return [name + SUFFIX, explainingSync(`array ${quote(name)}`, () => encodeNpy(array))] as const;
  });
  checkCount(members.length);
  checkSize(
    "the arrays",
    members.reduce((total, [, member]) => total + member.length, 0),
  );
  const bytes = zipSync(Object.fromEntries(members), { level: compress ? 6 : 0, mtime: new Date(1980, 0, 1) });
  checkSize("the file", bytes.length);
  return bytes as Uint8Array<ArrayBuffer>;
}

/** Goes through the archive's directory without unpacking. fflate refuses sizes that deflate cannot reach. */
function checkedNames(bytes: Uint8Array): string[] {
  const names = new Set<string>();
  let [packed, unpacked] = [0, 0];
  const filter = ({ name, size, originalSize }: UnzipFileInfo): boolean => {
    if (!name.endsWith(SUFFIX)) throw new Error(`it holds ${quote(name)}, which is not an .npy file`);
    if (names.has(name)) throw new Error(`it holds ${quote(name)} twice`);
    checkCount(names.add(name).size);
    packed += size;
    unpacked = checkSize("the arrays", unpacked + originalSize);
    if (packed > bytes.length) throw new Error(`${quote(name)} claims more bytes than the file holds`);
    return false;
  };
  explainingSync("not a whole .npz file", () => unzipSync(bytes, { filter }));
  return [...names];
}

function checkCount(count: number): void {
  if (count > MAX_NPZ_ARRAYS) throw new RangeError(`the limit is ${MAX_NPZ_ARRAYS} arrays in a file`);
}
