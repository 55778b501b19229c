import type { Buffered } from "../flow/buffered.ts";
import { Dataflow } from "../flow/dataflow.ts";
import type { FusedKernel } from "../flow/fused-kernel.ts";
import { SizeFacts } from "../flow/size-facts.ts";
import { chooseStored } from "../fuse/choose-stored.ts";
import { groupUpdates } from "../fuse/group.ts";
import type { Inlining } from "../fuse/inliner.ts";
import { lower } from "../fuse/lower.ts";
import { mergeKernels } from "../fuse/merge.ts";
import { Timeline } from "../fuse/timeline.ts";
import { assignBuffers } from "../memory/assign-buffers.ts";
import type { Tape } from "../record/tape.ts";
import { checksFirst } from "../schedule/checks-first.ts";
import { schedule } from "../schedule/schedule.ts";
import { removeCommonSubexpressions, removeDeadCode } from "../simplify/eliminate.ts";
import { recomputeCheapMaps } from "../simplify/recompute.ts";
import { type CompileOptions, SCHEDULES } from "./options.ts";

/** What the costly passes make of a tape: kernels in order, and their buffers. It can be given other sizes. */
export interface Blueprint extends Buffered {
  readonly sites: Inlining["sites"];
  /** Of the tape that it was made from. */
  readonly key: Int32Array;
  readonly facts: SizeFacts;
}

/** simplify ─► fuse ─► schedule ─► assign buffers */
export function drawBlueprint(tape: Tape, maxBuffers: number, options: CompileOptions = {}): Blueprint {
  const { schedule: order = SCHEDULES[0], fuse = true } = options;
  const facts = new SizeFacts();
  return facts.during(() => {
    const flow = new Dataflow(tape);
    flow.ops = removeCommonSubexpressions(removeDeadCode(flow.ops));
    if (fuse) flow.ops = removeDeadCode(recomputeCheapMaps(flow));
    const { fused, sites } = fuseOps(flow, maxBuffers, fuse);
    // Any order is right for any sizes, and changes no bit.
    const ordered = checksFirst(schedule(fused, flow.values, order), flow.values);
    return { ...assignBuffers(ordered, flow.values), sites, key: tape.key.copy(), facts };
  });
}

function fuseOps(
  flow: Dataflow,
  maxBuffers: number,
  fuse: boolean,
): { fused: FusedKernel[]; sites: Inlining["sites"] } {
  const producers = new Map(flow.ops.map((op) => [op.output, op]));
  const inlining: Inlining = { producers, stored: chooseStored(flow.ops, fuse), maxBuffers, sites: [] };
  const lowered = lower(flow.ops, inlining);
  if (!fuse || lowered.length < 2) return { fused: lowered, sites: inlining.sites };

  const timeline = new Timeline(lowered);
  mergeKernels(timeline, flow.values, maxBuffers);
  groupUpdates(timeline, flow.values);
  return { fused: timeline.slots().map(({ fused }) => fused), sites: inlining.sites };
}
