export interface FolderEntry {
  readonly name: string;
  readonly path: string;
  readonly isFolder: boolean;
}

/** Where datasets come from: the file system in Node, and the network in a browser. */
export interface Files {
  read(path: string, maxBytes: number): Promise<Uint8Array>;
  list(folder: string): Promise<FolderEntry[]>;
}

export function checkSize(bytes: number, maxBytes: number): void {
  if (bytes > maxBytes) throw new RangeError(`it takes ${bytes} bytes, and the limit is ${maxBytes}`);
}
