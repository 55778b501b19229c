import type { Node, Operand } from "./operation.ts";
import type { Storage } from "./storage.ts";

/** All that it takes to record a primitive again. */
export type Recorded = Pick<Node, "operation" | "operands" | "output" | "origin">;

/** Buffers the same ops once more, each on the new results of those before it. Returns those results, by the old. */
export function recordAgain(nodes: readonly Recorded[], onRecord?: (node: Recorded) => void): Map<Storage, Storage> {
  const again = new Map<Storage, Storage>();
  const current = (operand: Operand): Operand =>
    operand.storage ? { ...operand, storage: again.get(operand.storage) ?? operand.storage } : operand;
  for (const node of nodes) {
    const { storage, shape, strides } = node.output;
    const operands = node.operands.map(current);
    const output = storage.stream.record(node.operation, operands, storage.format, shape, strides, node.origin);
    onRecord?.({ ...node, operands, output });
    again.set(storage, output.storage);
  }
  return again;
}
