import { childrenOf, isStateful, type Stateful, stateMoved } from "../core/children.ts";
import type { Device } from "../core/devices.ts";
import { isTensor } from "../core/identity.ts";
import { Tensor } from "../core/tensor.ts";
import { relocate } from "./transfer.ts";

export interface StateEntry {
  /** The field names from the root, joined by dots; empty for the root. */
  readonly path: string;
  readonly value: Tensor | Stateful;
  /** The nearest stateful object that holds it. */
  readonly owner: Stateful | null;
}

export interface WalkOptions {
  /** List what is shared under each of its paths, as a state dict does, and not just under the first. */
  readonly repeats?: boolean;
}

/**
 * Finds the tensors and stateful objects in `root`, parents first, through arrays, plain objects, `Map`s and `Set`s.
 * It cannot see `#private` fields or closures.
 */
export function walkState(root: unknown, { repeats = false }: WalkOptions = {}): StateEntry[] {
  const entries: StateEntry[] = [];
  const seen = new Set<unknown>();
  const visit = (value: unknown, path: string, owner: Stateful | null): void => {
    if (seen.has(value)) return;
    seen.add(value);
    const isLeaf = value instanceof Tensor;
    const stateful = !isLeaf && isStateful(value);
    if (stateful || isTensor(value)) entries.push({ path, value, owner });
    for (const [name, child] of isLeaf ? [] : childrenOf(value)) {
      visit(child, path && name ? `${path}.${name}` : path || name, stateful ? value : owner);
    }
    // Only the ancestors stay marked, which is enough to stop at a cycle.
    if (repeats) seen.delete(value);
  };
  visit(root, "", null);
  return entries;
}

/** Moves every tensor in `root` to `device`, in place: the handles stay the same, and gradients come along. */
export async function moveState(root: unknown, device: Device): Promise<void> {
  const values = walkState(root).map(({ value }) => value);
  await relocate(
    values.filter((value) => value instanceof Tensor),
    device,
  );
  for (const value of values) if (isStateful(value)) value[stateMoved]?.(device);
}
