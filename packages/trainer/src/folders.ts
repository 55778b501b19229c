import { type Lock, storage } from "@kindling/io";
import { realPath } from "@kindling/io/internal";
import { ModelCheckpoint } from "./callbacks/model-checkpoint.ts";
import { bestAmong, checkpointsIn } from "./checkpoint/locate.ts";
import type { Callback } from "./hooks/callback.ts";
import type { Stage } from "./hooks/hooks.ts";
import { FileLogger } from "./loggers/file-logger.ts";
import type { Logger } from "./loggers/logger.ts";
import { warn } from "./support/warn.ts";

/** Where a call's files are. */
export interface Placement {
  readonly logDir: string;
  /** Whether the call made or locked `logDir`, which it does only if something will write there. */
  readonly ownsLogDir: boolean;
  /** The checkpoint to start from. */
  readonly ckptPath: string | null;
}

/** The folders that one call writes to. It has them to itself until `release`. */
export class Folders {
  readonly #root: string;
  readonly #stage: Stage;
  readonly #savers: readonly ModelCheckpoint[];
  readonly #loggers: readonly Logger[];
  readonly #locks = new Map<string, Lock>();

  constructor(root: string, stage: Stage, callbacks: readonly Callback[], loggers: readonly Logger[]) {
    this.#root = root.replace(/\/+$/, "");
    this.#stage = stage;
    this.#savers = callbacks.filter((callback) => callback instanceof ModelCheckpoint);
    this.#loggers = loggers;
  }

  /**
   * `fit` gets a new folder, unless it carries on in that of `"last"`. The others stay in the trainer's `own`.
   * A trainer that `hasFitted` looks in no other run's folder for weights.
   */
  async claim(wanted: string | undefined, own: string | null, hasFitted: boolean): Promise<Placement> {
    const isFit = this.#stage === "fit";
    // Null stands for the run's folder.
    const targets = [
      ...(isFit ? this.#savers.map(({ dirpath }) => dirpath) : []),
      ...this.#loggers
        .filter(({ start }) => start)
        .map((logger) => (logger instanceof FileLogger ? logger.ownDir : null)),
    ];
    if (targets.length === 0 && !wanted) return { logDir: own ?? this.#root, ownsLogDir: own !== null, ckptPath: null };
    for (const folder of targets) if (folder !== null) await this.#lock(folder);

    const names = await storage.listFolders(this.#root);
    const versions = names.flatMap((name) => /^version_(\d+)$/.exec(name)?.[1] ?? []).map(Number);
    const earlier = versions.sort((a, b) => b - a).map((version) => this.#folderOf(version));
    const isOwnOnly = hasFitted && !(isFit && wanted === "last");
    const searched = isOwnOnly ? [own ?? this.#root] : [own ?? earlier[0] ?? this.#folderOf(0), ...earlier];
    const path = isOwnOnly && wanted === "best" ? this.#ownBest() : undefined;
    let found = await this.#locate(path ?? wanted, [...new Set(searched)]);
    let logDir = isFit ? null : own;
    if (isFit && wanted === "last" && found.logDir) {
      logDir = found.logDir;
      await this.#lock(logDir);
      // Its last owner may have saved once more.
      found = await this.#locate(wanted, [logDir]);
    }
    const ownsLogDir = logDir !== null || targets.includes(null);
    let version = (versions[0] ?? -1) + 1;
    while (!logDir && ownsLogDir && !(await storage.createFolder(this.#folderOf(version)))) version++;
    logDir ??= this.#folderOf(version);
    if (targets.includes(null)) await this.#lock(logDir);
    return { logDir, ownsLogDir, ckptPath: found.path };
  }

  /** Finds out, before any work can be lost, whether the folders can be written, and clears what a kill left there. */
  async prepare(logDir: string): Promise<void> {
    const ofSavers = this.#stage === "fit" ? this.#savers.map((saver) => saver.folderIn(logDir)) : [];
    for (const folder of new Set([...this.#locks.keys(), ...ofSavers])) await storage.prepareFolder(folder);
  }

  async release(): Promise<void> {
    for (const lock of this.#locks.values()) await lock.release();
  }

  #folderOf(version: number): string {
    return `${this.#root}/version_${version}`;
  }

  async #lock(path: string): Promise<void> {
    const lock = await storage.lock(path);
    const folder = await realPath(path);
    if (lock) this.#locks.set(folder, lock);
    else if (!this.#locks.has(folder))
      throw new Error(`${this.#stage}: another run is writing to ${path}. Wait for it, or use another folder.`);
  }

  /** A callback that was part of the fit knows, even where other runs have saved to its `dirpath`. */
  #ownBest(): string | undefined {
    const [first] = this.#savers;
    const folder = first?.stateDict().ranking.folder;
    if (folder && !first.bestModelPath) throw new Error(`found no "best" checkpoint of this run in ${folder}`);
    return first?.bestModelPath ?? undefined;
  }

  /** Resolves `"last"` and `"best"` from what is in storage, trying each of the `logDirs` in turn. */
  async #locate(wanted: string | undefined, logDirs: string[]): Promise<{ path: string | null; logDir?: string }> {
    if (wanted !== "last" && wanted !== "best") return { path: wanted ?? null };
    const [first = new ModelCheckpoint(), ...others] = this.#savers;
    const foldersIn = (logDir: string): string[] =>
      [first, ...(wanted === "last" ? others : [])].map((saver) => saver.folderIn(logDir));
    for (const logDir of logDirs) {
      const files = await checkpointsIn(foldersIn(logDir));
      if (files.length === 0) continue;
      const file =
        wanted === "last"
          ? (files.find(({ weightsOnly }) => this.#stage !== "fit" || !weightsOnly) ?? files[0])
          : // A new process may have been given no monitor.
            await bestAmong(files, first.folderIn(logDir), first.stateKey, !first.monitor);
      if (file) return { path: file.path, logDir: file.path.startsWith(`${logDir}/`) ? logDir : undefined };
      break;
    }
    const message = `found no "${wanted}" checkpoint in ${[...new Set(logDirs.flatMap(foldersIn))].slice(0, 3).join(" or ")}`;
    if (wanted === "best" || this.#stage !== "fit") throw new Error(message);
    warn(`${message}, so training starts from the beginning`);
    return { path: null };
  }
}
