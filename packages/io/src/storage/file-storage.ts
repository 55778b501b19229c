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

/** A place that keeps whole files. Its errors name the path. */
export interface FileStorage {
  read(path: string): Promise<Uint8Array>;
  /** The first `length` bytes of a file, or all of a shorter one. */
  readStart(path: string, length: number): Promise<Uint8Array>;
  /** Makes missing folders. Whatever goes wrong, the path then holds all of `bytes`, or what it held before. */
  write(path: string, bytes: Uint8Array): Promise<void>;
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

/** Clocks tick coarsely, so ties fall back on the names, with `step=9` before `step=10`. */
export function oldestFirst(files: StoredFile[]): StoredFile[] {
  return files.sort((a, b) => a.modifiedAt - b.modifiedAt || a.name.localeCompare(b.name, "en", { numeric: true }));
}
