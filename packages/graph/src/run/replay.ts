import type { Allocation, Backend } from "../backend.ts";
import type { Tape } from "../record/tape.ts";
import type { Run } from "./run.ts";

/** Runs a plan on the tape's inputs, and gives the surviving nodes their allocations. */
export function replay(run: Run, { inputs, nodes, numbers }: Tape, backend: Backend): void {
  const { executable, ownBytes, firstSlab, outputs } = run.plan;
  const allocations = inputs.map(({ allocation }) => allocation as Allocation);
  // The arena exists only during the run, which is how all plans share their scratch memory.
  let firstToFree = inputs.length;
  try {
    for (let i = 0; i < ownBytes.length; i++) allocations.push(backend.allocate(ownBytes[i]));
    firstToFree += firstSlab;
    for (let i = 0; i < outputs.length; i++) {
      const { node, allocation } = outputs[i];
      nodes[node].output.storage.allocation = allocations[allocation];
      if (allocation < inputs.length) inputs[allocation].allocation = null;
    }
    executable.run(allocations, numbers.words, run);
  } finally {
    for (let i = firstToFree; i < allocations.length; i++) backend.free(allocations[i]);
  }
}

/** When a plan cannot start, state keeps its old value, and every other result fails when it is used. */
export function abandon({ nodes }: Tape, error: unknown): void {
  for (const { output } of nodes) {
    const { storage } = output;
    if (storage.allocation || storage.references === 0) continue;
    const previous = storage.replaces;
    if (previous?.allocation && previous.references === 0) {
      storage.allocation = previous.allocation;
      previous.allocation = null;
    } else {
      storage.failure = error;
    }
  }
}
