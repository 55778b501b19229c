import type { Expr } from "../ir/expr.ts";
import { type Node, ScalarFunction } from "../record/operation.ts";
import type { Storage, View } from "../record/storage.ts";

export type Copy = Pick<Node, "operation" | "operands" | "output" | "origin">;

/**
 * When a plan cannot start, state keeps its old value, and every other result fails when it is used. Returns the
 * copies to run for state whose old value has other owners too.
 */
export function rollBack(nodes: readonly Node[], error: unknown): Copy[] {
  const copies: Copy[] = [];
  for (const { output, origin } of nodes) {
    const { storage } = output;
    if (storage.allocation || storage.references === 0) continue;
    const previous = storage.replaces;
    if (!previous?.allocation) {
      storage.failure = error;
    } else if (previous.references === 0) {
      storage.allocation = previous.allocation;
      previous.allocation = null;
    } else {
      const fn = new ScalarFunction([storage.type], (x: Expr): Expr => x);
      copies.push({ operation: { kind: "map", fn }, operands: [whole(previous)], output: whole(storage), origin });
    }
  }
  return copies;
}

function whole(storage: Storage): View {
  return { storage, shape: [storage.length], strides: [1], offset: 0 };
}
