import type { Revocable, Stream } from "@kindling/graph";
import { Cell } from "./cell.ts";
import { context, within } from "./context.ts";

/** Puts state on the host back as it was before a step that has failed with `error`. */
export type Undo = (error: unknown) => void;

/** Calls `undo` if the running step fails. On a GPU that may be after later steps, which are undone first. */
export function onRollback(undo: Undo): void {
  if (context.trace) context.trace.changesHost = true;
  context.journal?.onRollback(undo);
}

/** Call it before state changes: a handle's value, or a gradient. */
export function willChange(cell: Cell): void {
  context.trace?.writes.add(cell);
  context.batch?.willChange(cell);
  if (context.journal?.isOpen) context.journal.remember(cell);
  else cell.version++;
}

/** What a step has changed, and how to change it back. It avoids iterators, which are slow until a step is hot. */
export class Journal implements Revocable {
  /** Set once the step is known to have failed. */
  failure: { readonly error: unknown } | null = null;
  /** Set while the compiled function runs that ends a step of several parts. */
  isEnding = false;
  /** False once the step has ended. */
  isOpen = true;
  /** For each cell, a copy from before its first change. Most ops change nothing, so these are made when needed. */
  #before: Map<Cell, Cell> | null = null;
  #undos: Undo[] | null = null;
  /** The streams that have yet to say whether the step succeeded. */
  #awaited: Stream[] | null = null;
  #confirmations = 0;

  remember(cell: Cell): void {
    // A value that is still buffered was made by this very step.
    if (this.#before?.has(cell) || cell.view?.storage.hasElements === false) return;
    const before = new Cell(cell.view);
    before.connect(cell.edge);
    this.#before ??= new Map();
    this.#before.set(cell, before);
  }

  onRollback(undo: Undo): void {
    this.#undos ??= [];
    this.#undos.push(undo);
  }

  get isEmpty(): boolean {
    return this.#before === null && this.#undos === null;
  }

  /** Takes over what a part of the step has changed. */
  absorb(part: Journal): void {
    for (const undo of part.#undos ?? []) this.onRollback(undo);
    for (const [cell, before] of part.#before ?? []) {
      this.#before ??= new Map();
      if (this.#before.has(cell)) before.release();
      else this.#before.set(cell, before);
    }
    part.#before = part.#undos = null;
  }

  /** Makes the step fail with any run of `stream` that fails before the step has ended, or that it follows. */
  dependOn(stream: Stream): void {
    if (!stream.inFlight || this.#awaited?.includes(stream)) return;
    this.#awaited = [...(this.#awaited ?? []), stream];
    stream.inFlight.open(this);
  }

  /** For the step's last plan: lets new values overwrite the old ones, unless another device could still fail it. */
  offerOldValues(stream: Stream): void {
    if (!this.#before || this.#awaited?.some((other) => other !== stream)) return;
    this.#before.forEach(({ view: old }, { view }) => {
      if (view && old) view.storage.inherit(old.storage);
    });
  }

  /** Ends a step whose plans have all run, or on a GPU been queued. */
  commit(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    if (this.#awaited || !this.isEmpty) this.#commitChanges();
  }

  #commitChanges(): void {
    const changes = this.#before;
    changes?.forEach((before, { view, version }) => {
      if (view?.storage.stream.inFlight?.isAtRisk(view.storage)) this.dependOn(view.storage.stream);
      before.version = version;
    });
    if (!this.#awaited) {
      changes?.forEach((_, cell) => {
        cell.version++;
      });
      this.#forget();
      return;
    }
    changes?.forEach((before, cell) => {
      // What was overwritten in place needs no undo, as a failed step leaves it alone.
      if (before.view !== cell.view && before.view?.storage.hasElements !== false) return;
      before.release();
      changes.delete(cell);
    });
    for (const { inFlight } of this.#awaited) inFlight?.close(this);
  }

  get heldBytes(): number {
    let bytes = 0;
    for (const { view } of this.#before?.values() ?? []) bytes += view?.storage.bytes ?? 0;
    return bytes;
  }

  confirm(): void {
    if (++this.#confirmations === this.#awaited?.length) this.#forget();
  }

  rollBack(error: unknown): void {
    this.failure ??= { error };
    for (const [cell, before] of this.#before ?? []) {
      if (cell.isReleased || (!this.isOpen && cell.version !== before.version)) continue;
      cell.rebind(before.view);
      cell.connect(before.edge);
    }
    const undos = this.#undos ?? [];
    this.#forget();
    this.commit();
    // An enclosing step must not take an undo for a change of its own.
    for (const undo of undos.reverse()) within("journal", null, () => undo(error));
  }

  releaseOldValues(): void {
    this.#before?.forEach((before) => {
      before.release();
    });
    this.#before = null;
  }

  #forget(): void {
    this.releaseOldValues();
    this.#undos = null;
  }
}
