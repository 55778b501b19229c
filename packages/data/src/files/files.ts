/** Where datasets come from: the file system in Node, and the network in a browser. */
export interface Files {
  /** Whether a path is a URL. */
  readonly areRemote: boolean;
  read(path: string, maxBytes: number): Promise<Uint8Array>;
  /** Calls `add` for all that is visible at any depth, with the names on the way to it, and its path if it is a file. */
  walk(folder: string, add: (names: string[], path: string | null) => void): Promise<void>;
  /** The paths of the training images and labels, and then of the test images and labels. */
  findIdxFiles(folder: string): Promise<string[]>;
}

export function checkSize(bytes: number, maxBytes: number): void {
  if (bytes > maxBytes) throw new RangeError(`it takes ${bytes} bytes, and the limit is ${maxBytes}`);
}

/** What operating systems and tools leave in folders. */
export function isHidden(name: string): boolean {
  return /^(\.|(__MACOSX|@eaDir|Thumbs\.db|desktop\.ini)$)/.test(name);
}
