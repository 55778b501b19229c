import type { Operand, Storage, View } from "@kindling/graph";
import { context, within } from "../core/context.ts";
import { runInScope } from "../core/scope.ts";
import { streams } from "../execution/devices.ts";
import type { Recorded } from "../primitives/record.ts";
import type { OpNode, Recomputation, Saved } from "./op-node.ts";

/**
 * Gives `fn(...args)`, but keeps none of its intermediate values for the backward pass, which computes them again:
 * less memory for more time, and the same gradients. `fn` itself runs only once, so closures, dropout, batch norm,
 * hooks and metrics are all safe. It must be synchronous. Like `scope`, it frees the tensors that `fn` does not return.
 */
export function checkpoint<Args extends unknown[], R>(fn: (...args: Args) => R, ...args: Args): R {
  if (!context.gradEnabled) return runInScope("checkpoint", () => fn(...args));
  const block = new Block(context.block);
  try {
    return runInScope("checkpoint", () => within("checkpoint", "block", block, () => fn(...args)));
  } finally {
    block.close();
  }
}

/** The primitives of one call, which it repeats on the values that they first read. */
export class Block implements Recomputation {
  readonly #outer: Block | null;
  #steps: Recorded[] = [];
  readonly #made = new Set<Storage>();
  /** What the steps read and did not make. Holding it keeps its value, whatever is assigned later. */
  readonly #inputs = new Set<Storage>();
  #dropped: { readonly node: OpNode; readonly saved: Saved; readonly view: View }[] = [];
  /** The nodes that still need their values. */
  readonly #users = new Set<OpNode>();
  #isOpen = true;

  constructor(outer: Block | null) {
    this.#outer = outer;
  }

  /** Hears of each primitive that is recorded while the function runs. */
  add(step: Recorded): void {
    for (const { storage } of step.operands) {
      if (!storage || this.#made.has(storage) || this.#inputs.has(storage)) continue;
      storage.retain();
      this.#inputs.add(storage);
    }
    this.#made.add(step.output.storage);
    this.#steps.push(step);
    this.#outer?.add(step);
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
    const again = new Map<Storage | undefined, Storage>();
    const current = <T extends Operand>(operand: T): T =>
      again.has(operand.storage) ? { ...operand, storage: again.get(operand.storage) } : operand;
    for (const stream of streams) stream.nextPhase();
    for (const step of this.#needs().steps) {
      const { storage, shape, strides } = step.output;
      const operands = step.operands.map(current);
      const output = storage.stream.record(step.operation, operands, storage.type, shape, strides, step.origin);
      context.block?.add({ ...step, operands, output });
      again.set(storage, output.storage);
    }
    for (const stream of streams) stream.nextPhase();
    for (const { saved, view } of this.#dropped.splice(0)) {
      saved.view = current(view);
      saved.view.storage.retain();
    }
    this.#users.clear();
    this.#trim();
  }

  release(node: OpNode): void {
    if (this.#users.delete(node) && this.#users.size === 0) this.#trim();
  }

  /** The steps that lead to the values that are still wanted, and all that they read. */
  #needs(): { steps: Recorded[]; storages: Set<Storage | undefined> } {
    this.#dropped = this.#dropped.filter(({ node }) => this.#users.has(node));
    const storages = new Set<Storage | undefined>(this.#dropped.map(({ view }) => view.storage));
    const steps: Recorded[] = [];
    for (const step of this.#steps.toReversed()) {
      if (!storages.has(step.output.storage)) continue;
      for (const { storage } of step.operands) storages.add(storage);
      steps.push(step);
    }
    return { steps: steps.reverse(), storages };
  }

  /** Lets go of all that no later `restore` needs. */
  #trim(): void {
    if (this.#isOpen) return;
    const { steps, storages } = this.#needs();
    this.#steps = steps;
    for (const storage of this.#inputs) if (!storages.has(storage) && this.#inputs.delete(storage)) storage.release();
  }
}
