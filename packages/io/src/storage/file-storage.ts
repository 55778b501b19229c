import { explaining } from "../errors.ts";
import { checkSize } from "../limits.ts";

/** A file in a folder of a `FileStorage`. */
export interface StoredFile {
  /** Without the folder. */
  readonly name: string;
  /** Milliseconds since 1970. */
  readonly modifiedAt: number;
}

/** One owner's hold on a folder. It also ends with the owner's process or page. */
export interface Lock {
  release(): Promise<void>;
}

/** A file of any size, open for reading. */
export interface OpenFile {
  readonly size: number;
  /** Exactly these bytes. */
  read(start: number, length: number): Promise<Uint8Array>;
  close(): Promise<void>;
}

/** Puts bytes at a position in the file that is being written. */
export type Write = (bytes: Uint8Array, position: number) => Promise<void>;

/** A file's bytes, or a function that writes them piece by piece, and may be asked to start again. */
export type Contents = Uint8Array | ((write: Write) => Promise<void>);

/** A place that keeps whole files. Its errors name the path. */
export interface FileStorage {
  read(path: string): Promise<Uint8Array>;
  /** The first `length` bytes of a file, or all of a shorter one. */
  readStart(path: string, length: number): Promise<Uint8Array>;
  /** For reading in pieces. They are all of one version of the file, even if it is replaced meanwhile. */
  open(path: string): Promise<OpenFile>;
  /** Makes missing folders. Whatever goes wrong, the path then holds all the contents, or what it held before. */
  write(path: string, contents: Contents): Promise<void>;
  /** Adds to the end of a file, which it makes if needed. Unlike `write`, it is neither atomic nor synced to disk. */
  append(path: string, bytes: Uint8Array): Promise<void>;
  /** The names of the folders directly in a folder; none if it does not exist. */
  listFolders(folder: string): Promise<string[]>;
  /** The files directly in a folder, the least recently written first; none if the folder does not exist. */
  list(folder: string): Promise<StoredFile[]>;
  /** Does nothing if there is no such file. */
  remove(path: string): Promise<void>;
  /** Makes a folder and those above it. Of all who ask, at once or not, only the one who made it gets true. */
  createFolder(folder: string): Promise<boolean>;
  /** Makes a folder if needed, fails unless it can be written, and clears what killed writers left in it. */
  prepareFolder(folder: string): Promise<void>;
  /** Makes a folder if needed and locks it, at once. Null if this or another process or tab holds its lock. */
  lock(folder: string): Promise<Lock | null>;
}

/** A platform's own operations, with errors that say what failed and where. */
export function storageOf(platform: Omit<FileStorage, "read" | "readStart">): FileStorage {
  const naming =
    <Rest extends unknown[], Result>(verb: string, operation: (path: string, ...rest: Rest) => Promise<Result>) =>
    (path: string, ...rest: Rest): Promise<Result> =>
      explaining(`cannot ${verb} ${path}`, () => operation(path, ...rest));
  return {
    read: naming("read", async (path) => readWhole(await platform.open(path))),
    readStart: naming("read", async (path, length) => readWhole(await platform.open(path), length)),
    open: naming("read", platform.open),
    write: naming("write", platform.write),
    append: naming("write", platform.append),
    listFolders: naming("list", platform.listFolders),
    list: naming("list", platform.list),
    remove: naming("remove", platform.remove),
    createFolder: naming("create", platform.createFolder),
    prepareFolder: naming("write to", platform.prepareFolder),
    lock: naming("lock", platform.lock),
  };
}

export function openBlob(blob: Blob): OpenFile {
  return {
    size: blob.size,
    read: async (start: number, length: number): Promise<Uint8Array> =>
      new Uint8Array(await blob.slice(start, start + length).arrayBuffer()),
    close: async (): Promise<void> => {},
  };
}

/** Reads a file, or its first `length` bytes, and closes it. */
export async function readWhole(file: OpenFile, length = Infinity): Promise<Uint8Array> {
  try {
    return await file.read(0, checkSize("the file", Math.min(file.size, length)));
  } finally {
    await file.close();
  }
}

export function writeContents(contents: Contents, write: Write): Promise<void> {
  return typeof contents === "function" ? contents(write) : write(contents, 0);
}

/** Clocks tick coarsely, so ties fall back on the names, with `step=9` before `step=10`. */
export function oldestFirst(files: StoredFile[]): StoredFile[] {
  return files.sort((a, b) => a.modifiedAt - b.modifiedAt || a.name.localeCompare(b.name, "en", { numeric: true }));
}
