/// <reference lib="dom.asynciterable" />
import {
  type Contents,
  type FileStorage,
  type Lock,
  type OpenFile,
  oldestFirst,
  openBlob,
  type StoredFile,
  storageOf,
  writeContents,
} from "./file-storage.ts";
import { writeInWorker } from "./write-in-worker.ts";

/** Every browser can rename a file in its private file system, though the standard does not have it yet. */
type MovableFile = FileSystemFileHandle & { move(folder: FileSystemDirectoryHandle, name: string): Promise<void> };

/** How Chromium's swap files end, and so ours. */
const SWAP = ".crswap";

/** The file system in Node, and the origin private file system in a browser. */
export const storage: FileStorage = /* @__PURE__ */ storageOf({
  open: openToRead,
  write,
  append,
  listFolders: async (folder: string): Promise<string[]> => (await unlessMissing(listFolders(folder))) ?? [],
  list: async (folder: string): Promise<StoredFile[]> => (await unlessMissing(list(folder))) ?? [],
  remove: (path: string): Promise<void> => unlessMissing(remove(path)),
  createFolder,
  prepareFolder: prepare,
  lock,
});

async function openToRead(path: string): Promise<OpenFile> {
  const { folder, name } = await locate(path);
  return openBlob(await (await folder.getFileHandle(name)).getFile());
}

/** The platform writes to a swap file, which takes the file's place on `close`. */
async function write(path: string, contents: Contents): Promise<void> {
  const { folder, name } = await locate(path, { create: true });
  if (lacksWritable()) return writeAndMove(partsOf(path).slice(0, -1), folder, name, contents);
  const file = await folder.getFileHandle(name, { create: true });
  const stream = await file.createWritable();
  try {
    await writeContents(contents, (data, position) =>
      stream.write({ type: "write", position, data: data as BufferSource }),
    );
    await stream.close();
  } catch (error) {
    await stream.abort();
    if ((await file.getFile()).size === 0) await folder.removeEntry(name);
    throw error;
  }
}

/** Does the same with a swap file of our own. Its lock tells it from one that a closed page left. */
async function writeAndMove(
  parents: string[],
  folder: FileSystemDirectoryHandle,
  name: string,
  contents: Contents,
): Promise<void> {
  await removeAbandoned(folder);
  const swap = crypto.randomUUID() + SWAP;
  await navigator.locks.request(`kindling writes ${swap}`, async () => {
    const file = (await folder.getFileHandle(swap, { create: true })) as MovableFile;
    try {
      await writeInWorker([...parents, swap], contents);
      await file.move(folder, name);
    } catch (error) {
      await folder.removeEntry(swap).catch(() => {});
      throw error;
    }
  });
}

function lacksWritable(): boolean {
  return !("createWritable" in FileSystemFileHandle.prototype);
}

async function append(path: string, bytes: Uint8Array): Promise<void> {
  const { folder, name } = await locate(path, { create: true });
  const file = await folder.getFileHandle(name, { create: true });
  const { size } = await file.getFile();
  if (lacksWritable()) return writeInWorker(partsOf(path), (write) => write(bytes, size));
  const stream = await file.createWritable({ keepExistingData: true });
  await stream.write({ type: "write", position: size, data: bytes as BufferSource });
  await stream.close();
}

async function listFolders(path: string): Promise<string[]> {
  const names: string[] = [];
  for await (const { kind, name } of (await openFolder(partsOf(path))).values()) {
    if (kind === "directory") names.push(name);
  }
  return names;
}

async function list(path: string): Promise<StoredFile[]> {
  const files: StoredFile[] = [];
  for await (const handle of (await openFolder(partsOf(path))).values()) {
    if (handle.kind !== "file" || handle.name.endsWith(SWAP)) continue;
    const file = await unlessMissing((handle as FileSystemFileHandle).getFile());
    // A new file is empty until its first write ends, which it never does if the page closes first.
    if (file?.size) files.push({ name: file.name, modifiedAt: file.lastModified });
  }
  return oldestFirst(files);
}

async function remove(path: string): Promise<undefined> {
  const { folder, name } = await locate(path);
  await folder.removeEntry(name);
}

async function createFolder(path: string): Promise<boolean> {
  const { folder, name } = await locate(path, { create: true });
  return navigator.locks.request("kindling creates a folder", async () => {
    if (await unlessMissing(folder.getDirectoryHandle(name))) return false;
    await folder.getDirectoryHandle(name, { create: true });
    return true;
  });
}

async function prepare(path: string): Promise<void> {
  const folder = await openFolder(partsOf(path), { create: true });
  await removeAbandoned(folder);
  const probe = `.kindling-${crypto.randomUUID()}.tmp`;
  await write(`${path}/${probe}`, new Uint8Array(0));
  await folder.removeEntry(probe);
}

async function removeAbandoned(folder: FileSystemDirectoryHandle): Promise<void> {
  for await (const name of folder.keys()) {
    if (!name.endsWith(SWAP)) continue;
    // Chromium refuses to remove its own swap file while it writes to it.
    await navigator.locks
      .request(`kindling writes ${name}`, { ifAvailable: true }, (isFree) => isFree && folder.removeEntry(name))
      .catch(() => {});
  }
}

async function lock(path: string): Promise<Lock | null> {
  await openFolder(partsOf(path), { create: true });
  return new Promise((resolve, reject) => {
    // A Web Lock is held until the promise from its callback settles.
    const hold = (): Promise<void> =>
      new Promise((end) => resolve({ release: () => Promise.resolve(end()).then(() => ended) }));
    const name = `kindling owns ${partsOf(path).join("/")}`;
    const ended: Promise<void> = navigator.locks
      .request(name, { ifAvailable: true }, async (granted) => (granted ? hold() : resolve(null)))
      .catch(reject);
  });
}

async function locate(
  path: string,
  options?: FileSystemGetDirectoryOptions,
): Promise<{ folder: FileSystemDirectoryHandle; name: string }> {
  const parts = partsOf(path);
  const name = parts.pop() ?? "";
  return { folder: await openFolder(parts, options), name };
}

async function openFolder(
  parts: string[],
  options?: FileSystemGetDirectoryOptions,
): Promise<FileSystemDirectoryHandle> {
  if (!navigator.storage) throw new Error("browsers give storage only to pages served over HTTPS or from localhost");
  let folder = await navigator.storage.getDirectory();
  for (const part of parts) folder = await folder.getDirectoryHandle(part, options);
  return folder;
}

/** This file system has no links. */
export async function realPath(path: string): Promise<string> {
  return `/${partsOf(path).join("/")}`;
}

function partsOf(path: string): string[] {
  return path.split("/").filter((part) => part !== "" && part !== ".");
}

function unlessMissing<R>(work: Promise<R>): Promise<R | undefined> {
  return work.catch((error: Error) => (error.name === "NotFoundError" ? undefined : Promise.reject(error)));
}
