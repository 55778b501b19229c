import { sameNumbers } from "@kindling/graph";
import { type Context, context } from "../core/context.ts";
import { opError } from "../core/errors.ts";
import { runInScope } from "../core/scope.ts";
import { Tensor } from "../core/tensor.ts";
import { streams } from "../execution/devices.ts";
import { getRandomState, setRandomState } from "../random/generator.ts";
import { Leaf } from "./leaf.ts";
import type { OpNode, Recomputation, Saved } from "./op-node.ts";

/**
 * Gives `fn(...args)`, but keeps none of its intermediate values for the backward pass, which runs `fn` again
 * instead: less memory for more time. The second run draws the same random numbers and repeats no `assign`, so
 * dropout and batch norm are safe. `fn` must be synchronous, and do the same ops both times. Like `scope`, it frees
 * the tensors that `fn` does not return.
 */
export function checkpoint<Args extends unknown[], R>(fn: (...args: Args) => R, ...args: Args): R {
  if (!context.gradEnabled) return runInScope("checkpoint", () => fn(...args));
  const block = new Block(fn as (...args: unknown[]) => unknown, args);
  try {
    return runInScope("checkpoint", () => withContext({ onSave: (node) => block.drop(node) }, () => fn(...args)));
  } finally {
    block.release();
  }
}

/** The nodes of one call, and what it takes to make their saved values again. */
class Block implements Recomputation {
  readonly #fn: (...args: unknown[]) => unknown;
  readonly #args: unknown[];
  readonly #nodes: OpNode[] = [];
  readonly #random = getRandomState();
  readonly #context = { layer: context.layer, precision: context.precision };
  /** The call itself, then each node that still needs its values. */
  #users = 1;

  constructor(fn: (...args: unknown[]) => unknown, args: readonly unknown[]) {
    this.#fn = fn;
    this.#args = args.map((arg) => (arg instanceof Tensor ? hold(arg) : arg));
  }

  drop(node: OpNode): void {
    for (const saved of node.saved ?? []) {
      // A parameter lives on anyway, and keeping it shows whether it changes before the second run.
      if (!saved || isParameter(saved)) continue;
      saved.view?.storage.release();
      saved.view = null;
    }
    node.recomputation = this;
    this.#nodes.push(node);
    this.#users++;
  }

  restore(): void {
    let position = 0;
    const onSave = (node: OpNode): void => refill(this.#nodes[position++], node);
    const random = getRandomState();
    setRandomState(this.#random);
    for (const stream of streams) stream.nextPhase();
    try {
      const replay = { ...this.#context, onSave, gradEnabled: true, recomputing: true, origin: null };
      runInScope("checkpoint", () => void withContext(replay, () => this.#fn(...this.#args)));
    } finally {
      setRandomState(random);
    }
    if (position < this.#nodes.length) throw differentOps();
    for (const stream of streams) stream.nextPhase();
  }

  release(): void {
    if (--this.#users === 0) for (const arg of this.#args) if (arg instanceof Tensor) arg.dispose();
  }
}

function refill(original: OpNode | undefined, repeat: OpNode): void {
  const alike =
    original?.call.rule === repeat.call.rule &&
    original.call.inputShapes.every((shape, i) => sameNumbers(shape, repeat.call.inputShapes[i] ?? []));
  if (!alike) throw differentOps();
  original.saved?.forEach((saved, i) => {
    const view = repeat.saved?.[i]?.view;
    if (!saved) return;
    if (!view) throw differentOps();
    if (isParameter(saved) && saved.view?.storage !== view.storage) {
      throw opError("a parameter of a checkpoint changed between the forward and the backward pass");
    }
    if (saved.view) return;
    view.storage.retain();
    saved.view = view;
  });
}

function differentOps(): Error {
  return opError("the function given to checkpoint did other ops when it ran again. It must do the same both times.");
}

function isParameter({ source }: Saved): boolean {
  return typeof source === "object" && source?.node instanceof Leaf && source.node.isParameter;
}

function hold(tensor: Tensor): Tensor {
  const held = Tensor.owned(tensor.view, tensor.dtype);
  held.cell.connect(tensor.cell.edge);
  return held;
}

function withContext<R>(changes: Partial<Context>, fn: () => R): R {
  const previous = { ...context };
  Object.assign(context, changes);
  try {
    return fn();
  } finally {
    Object.assign(context, previous);
  }
}
