import { createHash } from "node:crypto";
import { constants, createReadStream, existsSync } from "node:fs";
import { mkdir, open, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { storage } from "@kindling/io";
import { type HubOptions, request, Unreachable } from "./hub.ts";

const ATTEMPTS = 4;
const FIRST_PAUSE_MS = 250;
const MAX_REDIRECTS = 5;
/** Sizes and ranges must count the file's own bytes. */
const PLAIN = { "accept-encoding": "identity" };

/** What the hub says of a file before it is fetched. */
export interface Remote {
  /** SHA-256 for large files, and git's own hash for the others. */
  readonly hash: string;
  readonly size: number | null;
}

type Download = Remote & { readonly file: string; readonly url: string };

/** Asks for a file's commit, hash and size. `remote` is null if there is no such file. */
export async function describe(
  url: string,
  options: HubOptions,
  timeoutMs?: number,
): Promise<{ commit: string; remote: Remote | null }> {
  const signal = timeoutMs ? AbortSignal.timeout(timeoutMs) : options.signal;
  let [address, commit] = [new URL(url), ""];
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const own = address.origin === new URL(url).origin ? options : { signal: options.signal };
    const { ok, status, headers } = await request(
      address.href,
      { method: "HEAD", redirect: "manual", headers: PLAIN, signal },
      own,
    );
    commit ||= headers.get("x-repo-commit") ?? "";
    if (status === 404) return { commit, remote: null };
    // The hub describes a large file in the redirect to its storage, which has tags of its own.
    const tag = headers.get("x-linked-etag") ?? (ok ? (headers.get("etag") ?? "") : null);
    if (tag !== null) {
      const hash = tag.replace(/^W\/|"/g, "");
      if (!/^[\w-]{1,128}$/.test(hash))
        throw new Error("the server gives no hash for it, as a hub does. Is HF_ENDPOINT right?");
      const size = headers.get("x-linked-size") ?? (ok ? headers.get("content-length") : null);
      return { commit, remote: { hash, size: size === null ? null : Number(size) } };
    }
    address = new URL(headers.get("location") ?? "", address);
  }
  throw new Error("the server redirects without end");
}

/** Fetches a file to `blob`, which appears only whole and checked. It goes on from what an earlier try left. */
export async function download(remote: Download, blob: string, options: HubOptions): Promise<void> {
  const model = dirname(dirname(blob));
  const locks = join(dirname(model), ".locks", basename(model), `${basename(blob)}.kindling`);
  // Python does not see our locks, so its partial files have another name.
  const partial = `${blob}.kindling.incomplete`;
  await mkdir(dirname(blob), { recursive: true });
  while (!existsSync(blob)) {
    const lock = await storage.lock(locks);
    if (!lock) {
      await sleep(100, null, { signal: options.signal });
      continue;
    }
    try {
      if (existsSync(blob)) return;
      await retrying(() => complete(remote, partial, options), options);
      await rename(partial, blob);
    } catch (error) {
      // Nor does another machine see them, which may have finished the same file.
      if (!existsSync(blob)) throw error;
    } finally {
      await lock.release();
    }
  }
}

/** Tries again after a failure that may pass. */
export async function retrying<R>(work: () => Promise<R>, { signal }: HubOptions): Promise<R> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Unreachable) || attempt === ATTEMPTS) throw error;
      await sleep(FIRST_PAUSE_MS * 2 ** (attempt - 1), null, { signal });
    }
  }
}

async function complete(remote: Download, partial: string, options: HubOptions): Promise<void> {
  // A connection may break any number of times, as long as each gets further.
  for (let had = await sizeOf(partial); had === 0 || had < (remote.size ?? Infinity); ) {
    const failure = await fetchRest(remote, partial, had, options).catch((error: unknown) => error);
    if (!failure) break;
    const has = await sizeOf(partial);
    if (!(failure instanceof Unreachable) || has <= had) throw failure;
    had = has;
  }
  if (await matches(partial, remote)) return;
  await rm(partial, { force: true });
  throw new Unreachable("what arrived does not match the size or checksum that the hub gave");
}

async function fetchRest({ file, url, size }: Download, path: string, had: number, options: HubOptions): Promise<void> {
  const range = had > 0 && size !== null ? { range: `bytes=${had}-` } : null;
  const { ok, status, body } = await request(url, { headers: { ...PLAIN, ...range } }, options);
  if (!ok || !body) throw new Error(`the server answered ${status}`);
  const [reader, handle] = [body.getReader(), await open(path, constants.O_WRONLY | constants.O_CREAT)];
  const broken = (cause: Error): never => {
    options.signal?.throwIfAborted();
    throw new Unreachable(`the connection broke (${cause.message}). The next try goes on from there.`, { cause });
  };
  try {
    // A server may ignore the range.
    for (let loaded = status === 206 ? had : 0; loaded <= (size ?? Infinity); ) {
      const { value } = await reader.read().catch(broken);
      if (!value) break;
      for (let done = 0; done < value.length; ) {
        done += (await handle.write(value, done, value.length - done, loaded + done)).bytesWritten;
      }
      loaded += value.length;
      options.onProgress?.({ file, loaded, total: size ?? 0 });
    }
    await handle.sync();
  } finally {
    await Promise.all([handle.close(), reader.cancel().catch(() => {})]);
  }
}

async function matches(path: string, { hash, size }: Remote): Promise<boolean> {
  const actual = await sizeOf(path);
  if (actual !== (size ?? actual)) return false;
  // A mirror may have tags of its own, which say nothing of the contents.
  if (!/^([\da-f]{40}|[\da-f]{64})$/.test(hash)) return true;
  const hasher = hash.length === 64 ? createHash("sha256") : createHash("sha1").update(`blob ${actual}\0`);
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) hasher.update(chunk);
  return hasher.digest("hex") === hash;
}

async function sizeOf(path: string): Promise<number> {
  return (await stat(path).catch(() => null))?.size ?? 0;
}
