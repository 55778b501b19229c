import { Random } from "@kindling/data";
import type { RandomState } from "@kindling/tensor";

/** Rank 0 carries on as a single process would. The others get states of their own, so as not to drop out alike. */
export function randomStateOf(rank: number, state: RandomState): RandomState {
  if (rank === 0) return state;
  const random = new Random(state.seed).fork(state.counter % 2 ** 32).fork(rank);
  return { seed: random.int(2 ** 48), counter: 0 };
}
