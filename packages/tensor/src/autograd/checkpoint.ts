import { type Recorded, recordAgain, type Storage, type View } from "@kindling/graph";
import { context, within } from "../core/context.ts";
import { streams } from "../core/devices.ts";
import { runInScope } from "../core/scope.ts";
import type { OpNode, Recomputation, Saved } from "./op-node.ts";

/**
 * Gives `fn(...args)`, but keeps none of its intermediate values for the backward pass, which computes them again:
 * less memory for more time, and the same gradients. `fn` itself runs only once, so closures, dropout, batch norm,
 * hooks and metrics are all safe. It must be synchronous. Like `scope`, it frees the tensors that `fn` does not return.
 */
export function checkpoint<Args extends unknown[], R>(fn: (...args: Args) => R, ...args: Args): R {
  if (!context.gradEnabled) return runInScope("checkpoint", () => fn(...args));
  const segment = new Segment(context.segment);
  try {
    return runInScope("checkpoint", () => within("segment", segment, () => fn(...args)));
  } finally {
    segment.close();
  }
}

/** The primitives of one call, which it repeats on the values that they first read. */
export class Segment implements Recomputation {
  readonly #outer: Segment | null;
  #primitives: Recorded[] = [];
  readonly #made = new Set<Storage>();
  /** What the primitives read and did not make. Holding it keeps its value, whatever is assigned later. */
  readonly #inputs = new Set<Storage>();
  #dropped: { readonly node: OpNode; readonly saved: Saved; readonly view: View }[] = [];
  /** The nodes that still need their values. */
  readonly #users = new Set<OpNode>();
  #isOpen = true;

  constructor(outer: Segment | null) {
    this.#outer = outer;
  }

  /** Hears of each primitive that is recorded while the function runs. */
  add(primitive: Recorded): void {
    for (const { storage } of primitive.operands) {
      if (!storage || this.#made.has(storage) || this.#inputs.has(storage)) continue;
      storage.retain();
      this.#inputs.add(storage);
    }
    this.#made.add(primitive.output.storage);
    this.#primitives.push(primitive);
    this.#outer?.add(primitive);
  }

  /** Takes from a node the saved values that can be made again. */
  drop(node: OpNode): void {
    for (const saved of node.saved ?? []) {
      if (!saved?.view || !this.#made.has(saved.view.storage)) continue;
      this.#dropped.push({ node, saved, view: saved.view });
      saved.view.storage.release();
      saved.view = null;
      node.recomputation = this;
      this.#users.add(node);
    }
  }

  close(): void {
    this.#isOpen = false;
    this.#made.clear();
    this.#trim();
  }

  restore(): void {
    for (const stream of streams) stream.nextPhase();
    const again = recordAgain(this.#needs().primitives, (primitive) => context.segment?.add(primitive));
    for (const stream of streams) stream.nextPhase();
    for (const { saved, view } of this.#dropped.splice(0)) {
      saved.view = { ...view, storage: again.get(view.storage) as Storage };
      saved.view.storage.retain();
    }
    this.#users.clear();
    this.#trim();
  }

  release(node: OpNode): void {
    if (this.#users.delete(node) && this.#users.size === 0) this.#trim();
  }

  /** The primitives that lead to the values that are still wanted, and all that they read. */
  #needs(): { primitives: Recorded[]; storages: Set<Storage | undefined> } {
    this.#dropped = this.#dropped.filter(({ node }) => this.#users.has(node));
    const storages = new Set<Storage | undefined>(this.#dropped.map(({ view }) => view.storage));
    const primitives: Recorded[] = [];
    for (const primitive of this.#primitives.toReversed()) {
      if (!storages.has(primitive.output.storage)) continue;
      for (const { storage } of primitive.operands) storages.add(storage);
      primitives.push(primitive);
    }
    return { primitives: primitives.reverse(), storages };
  }

  /** Lets go of all that no later `restore` needs. */
  #trim(): void {
    if (this.#isOpen) return;
    const { primitives, storages } = this.#needs();
    this.#primitives = primitives;
    for (const storage of this.#inputs) if (!storages.has(storage) && this.#inputs.delete(storage)) storage.release();
  }
}
