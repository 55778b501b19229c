import { existsSync } from "node:fs";
import { link, mkdir, readFile, stat, symlink } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { storage } from "@kindling/io";
import { describe, download, retrying } from "./download.ts";
import { addressOf, type HubOptions, type Place, type Platform, Unreachable } from "./hub.ts";

const COMMIT = /^[\da-f]{40}$/;
/** How long a model that is in the cache waits to hear whether it has a further file. */
const PATIENCE_MS = 5000;

export const platform: Platform = {
  folder: async (name: string): Promise<string | null> =>
    (await stat(name).catch(() => null))?.isDirectory() ? resolve(name) : null,
  url: (name: string): string | null => (/^https?:\/\//.test(name) ? name : null),
  hub: (name: string, options: HubOptions): Place => new CachedModel(name, options),
};

/**
 * A model in the cache of Python's huggingface_hub: `refs/BRANCH` holds a commit, `snapshots/COMMIT/FILE` links to
 * `blobs/HASH`, and `.no_exist/COMMIT/FILE` marks a file that the commit lacks. All files come from one commit.
 */
class CachedModel implements Place {
  doubt: string | undefined;
  readonly #name: string;
  readonly #folder: string;
  readonly #ready: Promise<void>;
  #options: HubOptions;
  #commit: string | undefined;
  #wasCached = false;
  #isOffline = /^(1|true|yes|on)$/i.test(process.env.HF_HUB_OFFLINE ?? "");
  /** Files found absent before the commit was known. */
  readonly #absent: string[] = [];
  #queue: Promise<unknown> = Promise.resolve();

  constructor(name: string, options: HubOptions) {
    const home = setting("HF_HOME") ?? join(setting("XDG_CACHE_HOME") ?? join(homedir(), ".cache"), "huggingface");
    this.#name = name;
    this.#folder = resolve(setting("HF_HUB_CACHE") ?? join(home, "hub"), `models--${name.replace("/", "--")}`);
    this.#options = options;
    this.#ready = this.#start(setting("HF_TOKEN_PATH") ?? join(home, "token"));
  }

  /** One at a time, as the first answer fixes the commit. */
  find(file: string): Promise<string | null> {
    const found = this.#queue.then(() => this.#ready).then(() => this.#find(file));
    this.#queue = found.catch(() => {});
    return found;
  }

  async #start(tokenPath: string): Promise<void> {
    const read = async (path: string): Promise<string> => (await readFile(path, "utf8").catch(() => "")).trim();
    const { revision = "main", endpoint = process.env.HF_ENDPOINT } = this.#options;
    const token = this.#options.token ?? (process.env.HF_TOKEN?.trim() || (await read(tokenPath)));
    this.#options = { ...this.#options, revision, endpoint, token };
    const commit = COMMIT.test(revision) ? revision : await read(join(this.#folder, "refs", revision));
    if (COMMIT.test(commit)) this.#commit = commit;
    this.#wasCached = this.#commit !== undefined && existsSync(this.#path("snapshots", ""));
    if (this.#isOffline) this.doubt = "it is not in the cache, and HF_HUB_OFFLINE is set";
    else if (!this.#commit) this.doubt = "there is no such folder here, nor such a model on the hub";
  }

  async #find(file: string): Promise<string | null> {
    this.#options.signal?.throwIfAborted();
    if (this.#commit && existsSync(this.#path("snapshots", file))) return this.#path("snapshots", file);
    if (this.#isOffline || (this.#commit && existsSync(this.#path(".no_exist", file)))) return null;
    const answer = await this.#ask(file);
    if (!answer) return null;
    if (!answer.remote) this.#absent.push(file);
    if (!this.#commit && COMMIT.test(answer.commit)) {
      await storage.write(
        join(this.#folder, "refs", `${this.#options.revision}`),
        new TextEncoder().encode(answer.commit),
      );
      [this.#commit, this.doubt] = [answer.commit, undefined];
    }
    if (this.#commit) for (const each of this.#absent.splice(0)) await this.#markAbsent(each);
    if (!answer.remote) return null;
    if (!this.#commit) throw new Error("the server names no commit, as a hub does. Is HF_ENDPOINT right?");
    const [blob, path] = [join(this.#folder, "blobs", answer.remote.hash), this.#path("snapshots", file)];
    await download({ ...answer.remote, file, url: this.#address(file) }, blob, this.#options);
    await mkdir(dirname(path), { recursive: true });
    // Windows allows symbolic links only to developers.
    await symlink(relative(dirname(path), blob), path)
      .catch(() => link(blob, path))
      .catch((error: Error) => existsSync(path) || Promise.reject(error));
    return path;
  }

  /** Null if the hub is out of reach, and the cache must do. Python does not mark all the files that a model lacks. */
  async #ask(file: string): Promise<Awaited<ReturnType<typeof describe>> | null> {
    const [url, options] = [this.#address(file), this.#options];
    if (!this.#wasCached) return retrying(() => describe(url, options), options);
    try {
      return await describe(url, options, PATIENCE_MS);
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      // Without its weights, the cache holds only the start of a download.
      const cached = await storage.list(this.#path("snapshots", ""));
      if (!cached.some(({ name }) => /\.(safetensors|bin)$/.test(name)))
        return retrying(() => describe(url, options), options);
      console.warn(`kindling: ${error.message}, so ${this.#name} is loaded from the files that the cache has`);
      [this.#isOffline, this.doubt] = [true, `it is not in the cache, and ${error.message}`];
      return null;
    }
  }

  /** The mark only saves a request, so a cache that is read-only does without. */
  #markAbsent(file: string): Promise<void> {
    return storage.append(this.#path(".no_exist", file), new Uint8Array(0)).catch(() => {});
  }

  #address(file: string): string {
    return addressOf(this.#name, file, { ...this.#options, revision: this.#commit ?? this.#options.revision });
  }

  #path(kind: "snapshots" | ".no_exist", file: string): string {
    return join(this.#folder, kind, `${this.#commit}`, file);
  }
}

function setting(name: string): string | undefined {
  return process.env[name]?.replace(/^~(?=$|[/\\])/, () => homedir()) || undefined;
}
