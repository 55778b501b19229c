import type { Revocable, Stream, View } from "@kindling/graph";
import type { Edge } from "../autograd/node.ts";
import type { Cell } from "./cell.ts";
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

/** What a cell held before a step first changed it, which this retains. */
interface Change {
  readonly cell: Cell;
  readonly view: View | null;
  readonly edge: Edge | null;
  /** The cell's, when the step ended. */
  version: number;
}

function release({ view, edge }: Change): void {
  view?.storage.release();
  edge?.node.release();
}

/** What a step has changed, and how to change it back. It avoids iterators, which are slow until a step is hot. */
export class Journal implements Revocable {
  /** Set once the step is known to have failed. */
  failure: { readonly error: unknown } | null = null;
  /** Set while the compiled function runs that ends a step of several parts. */
  isEnding = false;
  /** False once the step has ended. */
  isOpen = true;
  /** Most ops change nothing, so these are made when needed. */
  #changes: Change[] | null = null;
  #changed: Set<Cell> | null = null;
  #undos: Undo[] | null = null;
  /** The streams that have yet to say whether the step succeeded. */
  #awaited: Stream[] | null = null;
  #confirmations = 0;

  remember(cell: Cell): void {
    const { view, edge } = cell;
    // A value that is still buffered was made by this very step.
    if (view?.storage.hasElements === false || !this.#add({ cell, view, edge, version: 0 })) return;
    view?.storage.retain();
    edge?.node.retain();
  }

  onRollback(undo: Undo): void {
    this.#undos ??= [];
    this.#undos.push(undo);
  }

  get isEmpty(): boolean {
    return this.#changes === null && this.#undos === null;
  }

  /** Takes over what a part of the step has changed. */
  absorb(part: Journal): void {
    for (const undo of part.#undos ?? []) this.onRollback(undo);
    for (const change of part.#changes ?? []) if (!this.#add(change)) release(change);
    part.#changes = part.#changed = part.#undos = null;
  }

  /** Makes the step fail with any run of `stream` that fails before the step has ended, or that it follows. */
  dependOn(stream: Stream): void {
    if (!stream.inFlight || this.#awaited?.includes(stream)) return;
    this.#awaited = [...(this.#awaited ?? []), stream];
    stream.inFlight.open(this);
  }

  /** For the step's last plan: lets new values overwrite the old ones, unless another device could still fail it. */
  offerOldValues(stream: Stream): void {
    const changes = this.#changes;
    if (!changes || this.#awaited?.some((other) => other !== stream)) return;
    for (let i = 0; i < changes.length; i++) {
      const { view: old, cell } = changes[i];
      if (old) cell.view?.storage.inherit(old.storage);
    }
  }

  /** Ends a step whose plans have all run, or on a GPU been queued. */
  commit(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    if (this.#awaited || !this.isEmpty) this.#commitChanges();
  }

  #commitChanges(): void {
    const changes = this.#changes ?? [];
    for (let i = 0; i < changes.length; i++) {
      const { view, version } = changes[i].cell;
      if (view?.storage.stream.inFlight?.isAtRisk(view.storage)) this.dependOn(view.storage.stream);
      changes[i].version = version;
    }
    if (!this.#awaited) {
      for (let i = 0; i < changes.length; i++) changes[i].cell.version++;
      this.#forget();
      return;
    }
    let kept = 0;
    for (let i = 0; i < changes.length; i++) {
      const change = changes[i];
      // What was overwritten in place needs no undo, as a failed step leaves it alone.
      if (change.view === change.cell.view || change.view?.storage.hasElements === false) release(change);
      else changes[kept++] = change;
    }
    changes.length = kept;
    this.#changed = null;
    for (const { inFlight } of this.#awaited) inFlight?.close(this);
  }

  get heldBytes(): number {
    return this.#changes?.reduce((bytes, { view }) => bytes + (view?.storage.bytes ?? 0), 0) ?? 0;
  }

  confirm(): void {
    if (++this.#confirmations === this.#awaited?.length) this.#forget();
  }

  rollBack(error: unknown): void {
    this.failure ??= { error };
    for (const { cell, view, edge, version } of this.#changes ?? []) {
      if (cell.isReleased || (!this.isOpen && cell.version !== version)) continue;
      cell.rebind(view);
      cell.connect(edge);
    }
    const undos = this.#undos ?? [];
    this.#forget();
    this.commit();
    // An enclosing step must not take an undo for a change of its own.
    for (const undo of undos.reverse()) within("journal", null, () => undo(error));
  }

  releaseOldValues(): void {
    this.#changes?.forEach(release);
    this.#changes = this.#changed = null;
  }

  /** False if its cell has one already. */
  #add(change: Change): boolean {
    this.#changed ??= new Set();
    if (this.#changed.has(change.cell)) return false;
    this.#changed.add(change.cell);
    this.#changes ??= [];
    this.#changes.push(change);
    return true;
  }

  #forget(): void {
    this.releaseOldValues();
    this.#undos = null;
  }
}
