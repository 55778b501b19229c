import { context, within } from "../core/context.ts";
import { type Device, streamOf } from "../core/devices.ts";
import { Journal } from "../core/journal.ts";

/**
 * A step that happens whole or not at all, though it has several parts: eager ops, compiled functions, and awaits
 * between them. Old values are held until it ends, so only its last compiled function can update state in place.
 */
export class Transaction {
  readonly #journal = new Journal();

  /** It also fails with earlier work on `device` whose error has yet to be thrown. */
  constructor(device: Device) {
    this.#journal.dependOn(streamOf(device));
  }

  /** Runs the synchronous `fn` as a part of the step. If it throws, the whole step is rolled back. */
  run<R>(fn: () => R): R {
    const journal = this.#journal;
    try {
      if (journal.failure) throw journal.failure.error;
      const result = within("journal", journal, fn);
      if (journal.failure) throw (journal.failure as { error: unknown }).error;
      return result;
    } catch (error) {
      this.rollBack(error);
      throw error;
    }
  }

  /** Ends the step. `last` is its last part, which must change state only within one call of a compiled function. */
  commit<R = void>(last: () => R = (): R => undefined as R): R {
    this.#journal.isEnding = true;
    const result = this.run(last);
    this.#journal.commit();
    return result;
  }

  /** Undoes a step that has not ended, for an error between its parts. */
  rollBack(error: unknown): void {
    if (this.#journal.isOpen) this.#journal.rollBack(error);
  }
}

/** Runs the synchronous `fn` whole or not at all, unless it is part of a larger step. */
export function atomically<R>(device: Device, fn: () => R): R {
  if (context.journal?.isOpen) return fn();
  const step = new Transaction(device);
  const result = step.run(fn);
  step.commit();
  return result;
}
