import type { Value } from "../flow/dataflow.ts";
import { countBuffers } from "../ir/analysis.ts";
import { combine } from "./combine.ts";
import { isMap, isNest, type Nest } from "./nest.ts";
import type { Slot, Timeline } from "./timeline.ts";

/** How far apart, in kernels, two reductions of one value may be and still share their pass over it. */
const SIBLING_DISTANCE = 12;

/** Merges each kernel with those that make its operands, and with reductions over the same data. */
export function mergeKernels(timeline: Timeline, values: readonly Value[], maxBuffers: number): void {
  const updatesState = ({ writes }: Slot): boolean => writes.some((id) => values[id].replaces);

  const tryMerge = (a: Slot, b: Slot): Slot | null => {
    const first = a.time <= b.time ? a : b;
    const second = first === a ? b : a;
    const earlier = first.fused.kernel;
    const later = second.fused.kernel;
    if (!isNest(earlier) || !isNest(later) || first.fused.pinned || second.fused.pinned) return null;
    if (first.fused.phase !== second.fused.phase) return null;
    const time = timeline.commonTime(first, second);
    if (time === null) return null;
    // State is updated in place, which only a map can do, and only after the old value's other readers.
    if ((updatesState(first) || updatesState(second)) && !(isMap(earlier) && isMap(later))) return null;
    if (time < second.time && updatesState(second) && !updatesState(first)) return null;

    const isNeeded = (id: number): boolean => {
      const readers = timeline.readersOf(id);
      return values[id].survives || readers.size !== 1 || !readers.has(second);
    };
    const kernel = combine(earlier, later, isNeeded);
    if (!kernel || countBuffers(kernel) > maxBuffers) return null;
    const fused = {
      kernel,
      nodes: first.fused.nodes.concat(second.fused.nodes),
      phase: first.fused.phase,
      pinned: false,
    };
    return timeline.merge(first, second, fused, time);
  };

  let reductions: Slot[] = [];
  for (let slot of timeline.slots()) {
    const now = slot.time;
    reductions = reductions.filter((other) => timeline.has(other) && now - other.time <= SIBLING_DISTANCE);
    const tried = new Set<Slot>();
    for (let merged = true; merged; ) {
      const candidates = producersOf(slot, timeline).concat(reductions.filter((other) => sharesPass(slot, other)));
      merged = candidates.some((other) => {
        if (tried.has(other) || !timeline.has(other)) return false;
        tried.add(other);
        const result = tryMerge(other, slot);
        if (result) slot = result;
        return result !== null;
      });
    }
    if (isReduction(slot)) reductions.push(slot);
  }
}

/** Latest first: an earlier producer may only be reachable once the later ones have joined. */
function producersOf({ reads }: Slot, timeline: Timeline): Slot[] {
  return reads
    .map((value) => timeline.writerOf(value))
    .filter((slot) => slot !== undefined)
    .sort((a, b) => b.time - a.time);
}

function isReduction({ fused: { kernel } }: Slot): boolean {
  return kernel.kind === "loop" && !isMap(kernel);
}

/** Whether a reduction reads, at each of its points, an element of something that the other kernel reads too. */
function sharesPass(slot: Slot, other: Slot): boolean {
  if (!isReduction(slot)) return false;
  const { loads } = slot.fused.kernel as Nest;
  return loads.some(({ buffer, strides }) => !strides.includes(0) && other.reads.includes(buffer));
}
