import { randomUUID } from "node:crypto";
import { appendFile, type FileHandle, mkdir, open, readdir, realpath, rename, rm, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type Contents,
  type FileStorage,
  type Lock,
  type OpenFile,
  oldestFirst,
  type StoredFile,
  storageOf,
  writeContents,
} from "./file-storage.ts";
import { tryLock } from "./node-lock.ts";

const TEMPORARY = /^\.kindling-[\da-f-]{36}\.tmp$/;
const ABANDONED_AFTER_MS = 60 * 60 * 1000;
const LONGEST_PAUSE_MS = 3000;
/** One read or write takes less than 2 GiB. */
const LONGEST_CALL = 2 ** 30;

/** The file system in Node, and the origin private file system in a browser. */
export const storage: FileStorage = /* @__PURE__ */ storageOf({
  open: openToRead,
  write: replace,
  remove,
  async append(path: string, bytes: Uint8Array): Promise<void> {
    await makeFolders(dirname(path));
    await patiently(() => appendFile(path, bytes));
  },
  async listFolders(folder: string): Promise<string[]> {
    const entries = (await readdir(folder, { withFileTypes: true }).catch(ignoring(/ENOENT/))) ?? [];
    return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  },
  async list(folder: string): Promise<StoredFile[]> {
    return oldestFirst(await filesIn(folder, { temporary: false }));
  },
  async createFolder(folder: string): Promise<boolean> {
    await makeFolders(dirname(folder));
    const made = await mkdir(folder).then(() => true, ignoring(/EEXIST/));
    await syncFolder(dirname(folder));
    return made === true;
  },
  async prepareFolder(folder: string): Promise<void> {
    await makeFolders(folder);
    await removeAbandoned(folder, -Infinity);
    await withTemporary(folder, Uint8Array.of(0), remove);
  },
  async lock(folder: string): Promise<Lock | null> {
    await makeFolders(folder);
    return tryLock(folder).catch((error: Error): Lock => {
      process.emitWarning(`this system gives no locks, so start one run at a time in ${folder} (${error.message})`);
      return { release: async (): Promise<void> => {} };
    });
  },
});

/** The path without links. */
export function realPath(path: string): Promise<string> {
  return realpath(path);
}

async function openToRead(path: string): Promise<OpenFile> {
  const file = await open(path, "r");
  const stats = await file.stat();
  if (!stats.isFile()) {
    await file.close();
    throw new Error("it is not a file");
  }
  const read = async (start: number, length: number): Promise<Uint8Array> => {
    const bytes = new Uint8Array(length);
    for (let done = 0; done < length; ) {
      const { bytesRead } = await file.read(bytes, done, Math.min(length - done, LONGEST_CALL), start + done);
      if (bytesRead === 0) throw new Error("it shrank while it was being read");
      done += bytesRead;
    }
    return bytes;
  };
  return { size: stats.size, read, close: (): Promise<void> => file.close() };
}

async function writeAt(file: FileHandle, bytes: Uint8Array, start: number): Promise<void> {
  for (let done = 0; done < bytes.length; ) {
    done += (await file.write(bytes, done, Math.min(bytes.length - done, LONGEST_CALL), start + done)).bytesWritten;
  }
}

async function replace(path: string, contents: Contents): Promise<void> {
  const folder = dirname(resolve(path));
  await makeFolders(folder);
  await removeAbandoned(folder, ABANDONED_AFTER_MS);
  const attempt = (): Promise<void> => withTemporary(folder, contents, (from) => patiently(() => rename(from, path)));
  // Another machine cannot see the temporary file's lock, and may have cleared it away.
  if (!(await attempt().then(() => true, ignoring(/ENOENT/)))) await attempt();
  await syncFolder(folder);
}

/** Writes a file for `finish` to rename or remove. Its lock tells others that its writer lives. */
async function withTemporary(
  folder: string,
  contents: Contents,
  finish: (path: string) => Promise<void>,
): Promise<void> {
  const path = join(folder, `.kindling-${randomUUID()}.tmp`);
  let lock: Lock | null | undefined;
  try {
    await withFile(path, "wx", async (file) => {
      lock = await tryLock(path).catch(() => null);
      await writeContents(contents, (bytes, position) => writeAt(file, bytes, position));
      await file.sync();
    });
    await finish(path);
  } catch (error) {
    await remove(path).catch(() => {});
    throw error;
  } finally {
    await lock?.release();
  }
}

/** Removes the temporary files of killed writers, if they are older than `ageMs`. */
async function removeAbandoned(folder: string, ageMs: number): Promise<void> {
  for (const { name, modifiedAt } of await filesIn(folder, { temporary: true })) {
    const path = join(folder, name);
    const lock = Date.now() - modifiedAt > ageMs && (await tryLock(path).catch(() => null));
    if (lock) await rm(path).then(lock.release, lock.release);
  }
}

function remove(path: string): Promise<void> {
  return patiently(() => rm(path, { force: true }));
}

/** Windows refuses to change a file while a reader or a virus scanner has it open, which is seldom for long. */
async function patiently(change: () => Promise<void>): Promise<void> {
  const busy = process.platform === "win32" ? /EPERM|EBUSY|EACCES/ : /EPERM|EBUSY/;
  for (let pause = 10; pause < LONGEST_PAUSE_MS; pause *= 2) {
    if (await change().then(() => true, ignoring(busy))) return;
    await sleep(pause);
  }
  await change();
}

async function makeFolders(path: string): Promise<void> {
  const firstMade = await mkdir(resolve(path), { recursive: true });
  for (let made = resolve(path); firstMade && made.length >= firstMade.length; made = dirname(made)) {
    await syncFolder(dirname(made));
  }
}

/** A name outlasts a power cut only once its folder is synced. Windows and some file systems have no such call. */
async function syncFolder(path: string): Promise<void> {
  const refusals = /EINVAL|ENOTSUP|EOPNOTSUPP|ENOSYS|EPERM|EACCES|EISDIR|EBADF/;
  await withFile(path, "r", (folder) => folder.sync()).catch(ignoring(refusals));
}

async function filesIn(folder: string, { temporary }: { temporary: boolean }): Promise<StoredFile[]> {
  const names = (await readdir(folder).catch(ignoring(/ENOENT/))) ?? [];
  const files: StoredFile[] = [];
  for (const name of names.filter((each) => TEMPORARY.test(each) === temporary)) {
    const stats = await stat(join(folder, name)).catch(ignoring(/ENOENT/));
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

function ignoring(codes: RegExp): (error: NodeJS.ErrnoException) => undefined {
  return (error) => {
    if (!codes.test(`${error.code}`)) throw error;
  };
}
