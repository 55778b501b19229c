import type { Backend } from "../backend.ts";
import type { Storage } from "../record/storage.ts";

/** Changes that must be undone if a run that they depend on turns out to have failed. */
export interface Revocable {
  /** The device memory that is held for the undo. */
  readonly heldBytes: number;
  /** Frees that memory. Should the step turn out to have failed, the tensors that it changed throw when they are used. */
  releaseOldValues(): void;
  /** Nothing before it failed. */
  confirm(): void;
  rollBack(error: unknown): void;
}

interface Watched {
  readonly changes: Revocable;
  /** Infinity while more runs may follow. */
  lastRun: number;
  bytes: number;
}

/** A program that never reads must not hold on to the past for ever, so with this many steps the device is asked. */
const MANY_WATCHED = 1024;
const HELD_BYTES_ALWAYS_ALLOWED = 64 * 2 ** 20;
const MOST_HELD_SHARE = 3 / 4;

/**
 * A GPU tells of a failure only at a later read, when more runs have been queued behind it. Those of them that change
 * state fail with it, so that the error finds everything as it would be on the CPU, where it is thrown at once.
 */
export class InFlight {
  /** Runs count from 1. */
  lastRun = 0;
  /** A read has shown that the runs up to this one succeeded, or they have been dealt with. */
  #settled = 0;
  /** Oldest first. */
  #watched: Watched[] = [];
  /** Those of them that hold old values. */
  #holding: Watched[] = [];
  #heldBytes = 0;
  #isAsking = false;
  readonly #backend: Backend;
  readonly #failed: { readonly first: number; readonly last: number; readonly error: unknown }[] = [];

  constructor(backend: Backend) {
    this.#backend = backend;
  }

  /** The latest run that they depend on and that may yet turn out to have failed, or 0. */
  latestRisk(storages: readonly Storage[]): number {
    let latest = 0;
    for (let i = 0; i < storages.length; i++) latest = Math.max(latest, storages[i].riskyRun, storages[i].inheritedIn);
    return this.unsettled(latest);
  }

  isAtRisk(storage: Storage): boolean {
    return storage.riskyRun > this.#settled || storage.inheritedIn > this.#settled;
  }

  /** The run if it may yet turn out to have failed, or else 0. */
  unsettled(run: number): number {
    return run > this.#settled ? run : 0;
  }

  /** Marks a storage as failed if it depends on a run that did. */
  judge(storage: Storage): void {
    const { riskyRun } = storage;
    if (riskyRun > this.#settled) return;
    const failed = this.#failed.findLast(({ first }) => first <= riskyRun);
    if (failed && riskyRun <= failed.last) storage.failure = failed.error;
    storage.riskyRun = 0;
  }

  /** From now on, a failure undoes the changes. */
  open(changes: Revocable): void {
    this.#watched.push({ changes, lastRun: Infinity, bytes: 0 });
  }

  /** From now on, only a failure of the runs so far undoes the changes. */
  close(changes: Revocable): void {
    const watched = this.#watched.findLast((each) => each.changes === changes);
    if (!watched) return;
    watched.lastRun = this.lastRun;
    watched.bytes = changes.heldBytes;
    this.#heldBytes += watched.bytes;
    if (watched.bytes > 0) this.#holding.push(watched);
    if (this.lastRun <= this.#settled) this.#confirm((each) => each === watched);
    const allowed = Math.max(HELD_BYTES_ALWAYS_ALLOWED, MOST_HELD_SHARE * this.#backend.memory().usedBytes);
    while (this.#heldBytes > allowed && this.#holding[0].lastRun < this.lastRun) {
      const oldest = this.#holding.shift() as Watched;
      oldest.changes.releaseOldValues();
      this.#heldBytes -= oldest.bytes;
      oldest.bytes = 0;
    }
    if (this.#watched.length >= MANY_WATCHED && !this.#isAsking) void this.#ask();
  }

  succeededUpTo(run: number): void {
    if (run <= this.#settled) return;
    this.#settled = run;
    this.#confirm(({ lastRun }) => lastRun <= run);
  }

  failedFrom(first: number, error: unknown): void {
    this.succeededUpTo(first - 1);
    this.#failed.push({ first, last: this.lastRun, error });
    this.#settled = this.lastRun;
    this.#heldBytes = 0;
    this.#holding = [];
    for (const { changes } of this.#watched.splice(0).reverse()) changes.rollBack(error);
  }

  async #ask(): Promise<void> {
    const { lastRun } = this;
    this.#isAsking = true;
    if (await this.#backend.hasSucceeded?.()) this.succeededUpTo(lastRun);
    this.#isAsking = false;
  }

  #confirm(isDue: (watched: Watched) => boolean): void {
    this.#holding = this.#holding.filter((watched) => !isDue(watched));
    this.#watched = this.#watched.filter((watched) => {
      if (!isDue(watched)) return true;
      this.#heldBytes -= watched.bytes;
      watched.changes.confirm();
      return false;
    });
  }
}
