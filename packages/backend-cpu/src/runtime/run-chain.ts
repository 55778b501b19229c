import { ARGUMENTS, KEPT, OWN_ARGUMENTS, scratchAddress } from "../codegen/memory-map.ts";

/** Runs one task of the job's kernel that has this position. */
export type RunStage = (stage: number, task: number, argumentList: number) => void;

/**
 * A task of a chain: all the tasks of each of its stages, on this thread. The arguments are the rank and the sizes of a
 * grid with a task at each place, and then for each stage:
 *
 *     its list, for the first place on the first thread | how many words move | for each: which, and its steps
 *
 * There is a step for each axis, and one from thread to thread.
 */
export function runChain(ints: Int32Array, stages: number, task: number, thread: number, run: RunStage): void {
  const scratch = scratchAddress(thread) / 4;
  const own = scratch + OWN_ARGUMENTS / 4;
  let at = ARGUMENTS.address / 4;
  const place = Array.from(ints.subarray(at + 1, at + 1 + ints[at]));
  for (let axis = place.length - 1, rest = task; axis >= 0; axis--)
    [place[axis], rest] = [rest % place[axis], Math.floor(rest / place[axis])];
  at += place.push(thread);

  for (let stage = 0; stage < stages; stage++) {
    const end = at + ints[at + 1] / 4;
    ints.copyWithin(own, at, end);
    at = end;
    for (let moving = ints[at++]; moving > 0; moving--) {
      const word = own + ints[at++];
      for (let axis = 0; axis < place.length; axis++) ints[word] += Math.imul(place[axis], ints[at++]);
    }
    ints[scratch + KEPT.list] = 0;
    for (let each = 0; each < ints[own]; each++) run(stage, each, 4 * own);
  }
}
