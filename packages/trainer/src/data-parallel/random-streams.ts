import { Random } from "@kindling/data";
import { getRandomState, type RandomState, setRandomState } from "@kindling/tensor";
import type { Run } from "../run.ts";

/** Rank 0 carries on with `state`, as a single process would. Every other rank gets a stream of its own from it. */
export function streamOf(rank: number, state: RandomState): RandomState {
  if (rank === 0) return state;
  const random = new Random(state.seed).fork(state.counter % 2 ** 32).fork(rank);
  return { seed: random.int(2 ** 48), counter: 0 };
}

/** So that ranks do not all drop out the same units. */
export function splitRandomStreams({ strategy }: Run): void {
  setRandomState(streamOf(strategy.rank, getRandomState()));
}

/** So that what the script does next, such as splitting data, is again the same on every rank. */
export async function joinRandomStreams(run: Run): Promise<void> {
  if (!run.isWriter) run.lastRandomState = getRandomState();
  setRandomState(await run.strategy.agreeOn(getRandomState()));
}
