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
