import type { Value } from "../flow/dataflow.ts";
import type { Kernel, LoopKernel } from "../ir/kernel.ts";
import { isMap } from "./nest.ts";
import { feeds, type Slot, type Timeline } from "./timeline.ts";

const MAX_MEMBERS = 128;

/** Gathers the same update of many pieces of state, such as an optimizer's, into one kernel. */
export function groupUpdates(timeline: Timeline, values: readonly Value[]): void {
  const open = new Map<string, Slot>();
  for (const slot of timeline.slots()) {
    const { kernel, nodes, phase, pinned } = slot.fused;
    if (pinned || !isFlatMap(kernel)) continue;
    // The scalars that an update needs, such as its bias corrections, are grouped as well.
    if (kernel.sizes[0] > 1 && !kernel.stores.some(({ buffer }) => values[buffer].replaces)) continue;

    const key = `${kernel.program.key}|${kernel.loads.map(({ strides }) => strides)}|${kernel.stores[0].strides}`;
    const group = open.get(key);
    const members = group ? membersOf(group.fused.kernel) : [];
    const time = group && members.length < MAX_MEMBERS && !feeds(group, slot) ? timeline.commonTime(group, slot) : null;
    if (!group || time === null) {
      open.set(key, slot);
      continue;
    }
    const grouped = { kind: "group", members: members.concat(kernel) } as const;
    timeline.absorb(group, slot, { kernel: grouped, nodes: group.fused.nodes.concat(nodes), phase, pinned }, time);
  }
}

export function membersOf(kernel: Kernel): readonly LoopKernel[] {
  return kernel.kind === "group" ? kernel.members : kernel.kind === "loop" ? [kernel] : [];
}

function isFlatMap(kernel: Kernel): kernel is LoopKernel {
  return (
    isMap(kernel) &&
    kernel.sizes.length === 1 &&
    kernel.program.instructions.every(({ op }) => op !== "gather" && op !== "guard" && op !== "index") &&
    kernel.loads.every(({ strides: [stride], shift }) => (stride === 0 || stride === 1) && shift === undefined)
  );
}
