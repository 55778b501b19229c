import type { Allocation } from "../backend.ts";
import type { Storage } from "../record/storage.ts";
import type { Tape } from "../record/tape.ts";
import type { Run } from "./run.ts";
import type { Stream } from "./stream.ts";

/**
 * Runs a plan, new or cached, on the tape's inputs and, unless that throws, gives the surviving nodes their allocations.
 * The run's allocations are the inputs', then the new results', then the arena's slabs. A result that is the `heir` of
 * an old value (see `Storage.inherit`) takes that one's allocation, if it is written after the plan's last check.
 */
export function replay(run: Run, { inputs, nodes, numbers }: Tape, { backend, residents, inFlight }: Stream): void {
  const { executable, ownBytes, firstSlab, outputs, checkingKernels } = run.plan;
  /** For each allocation, the storage that it belongs to, unless it is new. */
  const owners: (Storage | undefined)[] = inputs.slice();
  let overwritesState = false;
  for (let i = 0; i < inputs.length; i++) overwritesState ||= inputs[i].heir !== null;
  for (let i = 0; i < outputs.length; i++) {
    const { node, allocation, isLate } = outputs[i];
    const { storage } = nodes[node].output;
    const previous = storage.replaces;
    if (!isLate || allocation < inputs.length || previous?.heir !== storage || previous.position >= 0) continue;
    residents.use(previous);
    owners[allocation] = previous;
    overwritesState = true;
  }
  if (overwritesState) run.commitFrom = checkingKernels;

  const allocations: Allocation[] = [];
  // The arena exists only during the run, which is how all plans share their scratch memory.
  let firstToFree = inputs.length;
  try {
    for (let i = 0; i < inputs.length + ownBytes.length; i++) {
      allocations.push(owners[i]?.allocation ?? residents.allocate(ownBytes[i - inputs.length]));
    }
    executable.run(allocations, numbers.words, run);
    firstToFree += firstSlab;
  } finally {
    for (let i = firstToFree; i < allocations.length; i++) if (!owners[i]) backend.free(allocations[i]);
  }

  const riskyRun = inFlight && (overwritesState || checkingKernels > 0) ? run.id : (inFlight?.latestRisk(inputs) ?? 0);
  for (let i = 0; i < outputs.length; i++) {
    const { storage } = nodes[outputs[i].node].output;
    const owner = owners[outputs[i].allocation];
    if (owner) residents.remove(owner);
    residents.add(storage, allocations[outputs[i].allocation]);
    // Should the run fail, an heir is left with the old value, which is what a rollback would give it.
    storage.riskyRun = inFlight && owner?.heir ? inFlight.latestRisk([owner]) : riskyRun;
  }
}
