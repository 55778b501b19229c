import type { Storage } from "../record/storage.ts";

/** Changes that must be undone if a run that they depend on turns out to have failed. */
export interface Revocable {
  /** The device memory that is held for the undo. */
  readonly heldBytes: number;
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

/** A program that never reads must not hold on to the past for ever. */
const MOST_WATCHED = 4096;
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
  #heldBytes = 0;
  readonly #failed: { readonly first: number; readonly last: number; readonly error: unknown }[] = [];

  /** The latest run that they depend on and that may yet turn out to have failed, or 0. */
  latestRisk(storages: readonly Storage[]): number {
    let latest = 0;
    for (let i = 0; i < storages.length; i++) latest = Math.max(latest, storages[i].riskyRun);
    return latest > this.#settled ? latest : 0;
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
  close(changes: Revocable, usedBytes: number): void {
    const watched = this.#watched.findLast((each) => each.changes === changes);
    if (!watched) return;
    watched.lastRun = this.lastRun;
    watched.bytes = changes.heldBytes;
    this.#heldBytes += watched.bytes;
    const allowed = Math.max(HELD_BYTES_ALWAYS_ALLOWED, MOST_HELD_SHARE * usedBytes);
    if (this.lastRun <= this.#settled) this.#confirm((each) => each === watched);
    else if (this.#heldBytes > allowed || this.#watched.length > MOST_WATCHED) {
      // Should one of these have failed, its results still throw when they are used.
      const middle = Math.ceil(this.#watched.length / 2);
      this.#confirm(({ lastRun }, position) => position < middle && lastRun < this.lastRun);
    }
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
    for (const { changes } of this.#watched.splice(0).reverse()) changes.rollBack(error);
  }

  #confirm(isDue: (watched: Watched, position: number) => boolean): void {
    this.#watched = this.#watched.filter((watched, position) => {
      if (!isDue(watched, position)) return true;
      this.#heldBytes -= watched.bytes;
      watched.changes.confirm();
      return false;
    });
  }
}
