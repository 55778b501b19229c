import type { ExplainedKernel, ExplainedPlan } from "kindling";
import { bytes, whole } from "../dom.ts";

/** For each kernel, where the same one was in the earlier plan, or undefined if it is new. Twins keep their order. */
export function earlierPositions(earlier: ExplainedPlan, plan: ExplainedPlan): (number | undefined)[] {
  const keyOf = ({ kind, size, sources }: ExplainedKernel): string => JSON.stringify([kind, size, sources]);
  const unmatched: (string | null)[] = earlier.kernels.map(keyOf);
  return plan.kernels.map((kernel) => {
    const position = unmatched.indexOf(keyOf(kernel));
    if (position < 0) return undefined;
    unmatched[position] = null;
    return position;
  });
}

/** What became of the kernels and the memory, in words. */
export function describeChange(earlier: ExplainedPlan, plan: ExplainedPlan): string {
  const [before, after] = [earlier.kernels.length, plan.kernels.length];
  const positions = earlierPositions(earlier, plan);
  const fresh = positions.filter((was) => was === undefined).length;
  const moved = positions.filter((was, position) => was !== position).length;
  const kernels =
    fresh > 0 || before !== after
      ? `${whole(before)} kernels became ${whole(after)}, of which ${whole(fresh)} are new`
      : `${moved > 0 ? whole(moved) : "none"} of the ${whole(after)} kernels moved`;
  const trend = (what: string, from: number, to: number): string =>
    bytes(from) === bytes(to)
      ? `${what} stayed at ${bytes(to)}`
      : `${what} ${to > from ? "rose" : "fell"} from ${bytes(from)} to ${bytes(to)}`;
  const peak = trend("The peak", earlier.peakLiveBytes, plan.peakLiveBytes);
  return `${kernels}. ${peak}, and ${trend("reserved memory", earlier.arenaBytes, plan.arenaBytes)}.`;
}
