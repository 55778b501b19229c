import { randomUUID } from "node:crypto";
import { type FileHandle, mkdir, open, readdir, rename, rm, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { explaining } from "../errors.ts";
import { checkSize } from "../limits.ts";
import { type FileStorage, oldestFirst, type StoredFile } from "./file-storage.ts";

const TEMPORARY = /^\.kindling-[\da-f-]{36}\.tmp$/;
const ABANDONED_AFTER_MS = 60 * 60 * 1000;
const LONGEST_READ = 2 ** 30;

/** The file system in Node, and the origin private file system in a browser. */
export const storage: FileStorage = {
  read: (path: string): Promise<Uint8Array> => explaining(`cannot read ${path}`, () => withFile(path, "r", readUpTo)),
  readStart: (path: string, length: number): Promise<Uint8Array> =>
    explaining(`cannot read ${path}`, () => withFile(path, "r", (file) => readUpTo(file, length))),
  write: (path: string, bytes: Uint8Array): Promise<void> =>
    explaining(`cannot write ${path}`, () => replace(path, bytes)),
  append: (path: string, bytes: Uint8Array): Promise<void> =>
    explaining(`cannot write ${path}`, async () => {
      await mkdir(dirname(path), { recursive: true });
      await withFile(path, "a", (file) => file.appendFile(bytes));
    }),
  listFolders: (folder: string): Promise<string[]> =>
    explaining(`cannot list ${folder}`, async () => {
      const entries = (await unlessMissing(readdir(folder, { withFileTypes: true }))) ?? [];
      return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
    }),
  list: (folder: string): Promise<StoredFile[]> =>
    explaining(`cannot list ${folder}`, async () => oldestFirst(await filesIn(folder, { temporary: false }))),
  remove: (path: string): Promise<void> => explaining(`cannot remove ${path}`, () => rm(path, { force: true })),
};

/** Unlike `readFile`, this reads past 2 GiB. */
async function readUpTo(file: FileHandle, length = Infinity): Promise<Uint8Array> {
  const stats = await file.stat();
  if (!stats.isFile()) throw new Error("it is not a file");
  const bytes = new Uint8Array(checkSize("the file", Math.min(stats.size, length)));
  for (let done = 0; done < bytes.length; ) {
    const { bytesRead } = await file.read(bytes, done, Math.min(bytes.length - done, LONGEST_READ), done);
    if (bytesRead === 0) throw new Error("it shrank while it was being read");
    done += bytesRead;
  }
  return bytes;
}

async function replace(path: string, bytes: Uint8Array): Promise<void> {
  const folder = dirname(resolve(path));
  const firstMade = await mkdir(folder, { recursive: true });
  await removeAbandoned(folder);
  const temporary = join(folder, `.kindling-${randomUUID()}.tmp`);
  try {
    await withFile(temporary, "wx", async (file) => {
      await file.writeFile(bytes);
      await file.sync();
    });
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
  await syncFolders(folder, firstMade ? dirname(firstMade) : folder);
}

/** A name outlasts a power cut only once the folder that holds it is synced. Windows has no such call. */
async function syncFolders(innermost: string, outermost: string): Promise<void> {
  if (process.platform === "win32") return;
  await withFile(innermost, "r", (folder) => folder.sync());
  if (innermost.length > outermost.length) await syncFolders(dirname(innermost), outermost);
}

/** A killed process leaves its temporary file behind. A recent one may belong to a write in progress. */
async function removeAbandoned(folder: string): Promise<void> {
  for (const { name, modifiedAt } of await filesIn(folder, { temporary: true })) {
    if (Date.now() - modifiedAt > ABANDONED_AFTER_MS) await rm(join(folder, name), { force: true }).catch(() => {});
  }
}

async function filesIn(folder: string, { temporary }: { temporary: boolean }): Promise<StoredFile[]> {
  const names = (await unlessMissing(readdir(folder))) ?? [];
  const files: StoredFile[] = [];
  for (const name of names.filter((each) => TEMPORARY.test(each) === temporary)) {
    const stats = await unlessMissing(stat(join(folder, name)));
    if (stats?.isFile()) files.push({ name, modifiedAt: stats.mtimeMs });
  }
  return files;
}

async function withFile<R>(path: string, flags: string, use: (file: FileHandle) => Promise<R>): Promise<R> {
  const file = await open(path, flags);
  try {
    return await use(file);
  } finally {
    await file.close();
  }
}

function unlessMissing<R>(work: Promise<R>): Promise<R | undefined> {
  return work.catch((error: NodeJS.ErrnoException) => (error.code === "ENOENT" ? undefined : Promise.reject(error)));
}
