import type { DType } from "../core/dtype.ts";

/** Where a tensor's gradient goes: one output of a node. */
export interface Edge {
  readonly node: GraphNode;
  readonly index: number;
}

export let nextSequence = 0;

/** A node of the autograd graph, kept alive by the handles and the later nodes that point to it. */
export abstract class GraphNode {
  /** A node's inputs always have lower numbers. */
  readonly sequence: number = nextSequence++;
  readonly inputs: readonly (Edge | null)[];
  /** False for a frozen leaf. */
  active = true;
  #references = 0;

  constructor(inputs: readonly (Edge | null)[]) {
    this.inputs = inputs;
    for (let i = 0; i < inputs.length; i++) inputs[i]?.node.retain();
  }

  retain(): void {
    this.#references++;
  }

  release(): void {
    if (--this.#references > 0) return;
    // A loop, since a recursion would overflow the stack on a long chain.
    const dead: GraphNode[] = [this];
    for (let node = dead.pop(); node; node = dead.pop()) {
      node.freeValues();
      for (let i = 0; i < node.inputs.length; i++) {
        const input = node.inputs[i]?.node;
        if (input && --input.#references === 0) dead.push(input);
      }
    }
  }

  /** Of an output, and so of its gradient. */
  abstract dtypeOf(index: number): DType;

  abstract freeValues(): void;
}
