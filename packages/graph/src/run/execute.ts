import type { Allocation } from "../backend.ts";
import type { Storage } from "../record/storage.ts";
import type { Tape } from "../record/tape.ts";
import type { Residents } from "./residents.ts";
import type { Run } from "./run.ts";
import type { Stream } from "./stream.ts";

type Given = Pick<Tape, "inputs" | "results"> & { readonly numbers: { readonly words: Int32Array } };

/**
 * Runs a plan, new or cached, on the tape's inputs and, unless that throws, gives the surviving nodes their allocations.
 * The run's allocations are the inputs', then the new results', then the arena's slabs. A result that is the `heir` of
 * an old value (see `Storage.inherit`) takes that one's allocation, if it is written after the plan's last check.
 */
export function execute(run: Run, tape: Given, { backend, residents, inFlight }: Stream): void {
  const { inputs, results, numbers } = tape;
  const { executable, ownBytes, firstSlab, outputs, checkingKernels } = run.plan;
  const bequests = bequestsOf(run, tape, residents);
  let overwritesState = bequests !== undefined;
  for (let i = 0; i < inputs.length; i++) overwritesState ||= inputs[i].heir !== null;
  if (overwritesState) run.commitFrom = checkingKernels;

  const allocations = new Array<Allocation>(inputs.length + ownBytes.length);
  let held = 0;
  // The arena exists only during the run, which is how all plans share their scratch memory.
  let firstToFree = inputs.length;
  try {
    for (; held < inputs.length; held++) allocations[held] = inputs[held].allocation as Allocation;
    for (; held < allocations.length; held++) {
      allocations[held] = bequests?.get(held)?.allocation ?? residents.allocate(ownBytes[held - inputs.length]);
    }
    executable.run(allocations, numbers.words, run);
    firstToFree += firstSlab;
  } finally {
    for (let i = firstToFree; i < held; i++) if (!bequests?.has(i)) backend.free(allocations[i]);
  }

  const riskyRun = inFlight && (overwritesState || checkingKernels > 0) ? run.id : (inFlight?.latestRisk(inputs) ?? 0);
  for (let i = 0; i < outputs.length; i++) {
    const { node, allocation } = outputs[i];
    const storage = results[node] as Storage;
    const owner = allocation < inputs.length ? inputs[allocation] : bequests?.get(allocation);
    if (owner) residents.pass(owner, storage);
    else residents.add(storage, allocations[allocation]);
    // Should the run fail, an heir is left with the old value, which is what a rollback would give it.
    storage.riskyRun = inFlight && owner?.heir ? inFlight.unsettled(owner.riskyRun) : riskyRun;
    if (owner?.heir) storage.inheritedIn = run.id;
  }
}

/** The old values that are not inputs and give a result their allocation, if there are any. */
function bequestsOf(run: Run, { inputs, results }: Given, residents: Residents): Map<number, Storage> | undefined {
  const { outputs } = run.plan;
  let bequests: Map<number, Storage> | undefined;
  for (let i = 0; i < outputs.length; i++) {
    const { node, allocation, isLate } = outputs[i];
    const storage = results[node] as Storage;
    const previous = storage.replaces;
    if (!isLate || allocation < inputs.length || previous?.heir !== storage || previous.position >= 0) continue;
    residents.use(previous);
    bequests ??= new Map();
    bequests.set(allocation, previous);
  }
  return bequests;
}
