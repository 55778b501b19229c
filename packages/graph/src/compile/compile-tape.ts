import type { Backend } from "../backend.ts";
import { Dataflow } from "../flow/dataflow.ts";
import type { FusedKernel } from "../flow/fused-kernel.ts";
import { chooseStored } from "../fuse/choose-stored.ts";
import { groupUpdates } from "../fuse/group.ts";
import type { Inlining } from "../fuse/inliner.ts";
import { lower } from "../fuse/lower.ts";
import { mergeKernels } from "../fuse/merge.ts";
import { splitReduction } from "../fuse/split.ts";
import { Timeline } from "../fuse/timeline.ts";
import { planMemory } from "../memory/plan-memory.ts";
import type { Tape } from "../record/tape.ts";
import { checksFirst } from "../schedule/checks-first.ts";
import { schedule } from "../schedule/schedule.ts";
import { removeCommonSubexpressions, removeDeadCode } from "../simplify/eliminate.ts";
import { recomputeCheapMaps } from "../simplify/recompute.ts";
import type { CompiledPlan } from "./compiled-plan.ts";
import { type CompileOptions, SCHEDULES } from "./options.ts";

/** simplify ─► fuse ─► schedule ─► plan memory ─► prepare */
export function compileTape(tape: Tape, backend: Backend, options: CompileOptions = {}): CompiledPlan {
  const { schedule: order = SCHEDULES[0], fuse = true } = options;
  const flow = new Dataflow(tape);
  flow.ops = removeCommonSubexpressions(removeDeadCode(flow.ops));
  if (fuse) flow.ops = removeDeadCode(recomputeCheapMaps(flow));

  const { fused, sites } = fuseOps(flow, backend.limits.maxBuffers, fuse);
  const split = fused.flatMap((each) => splitReduction(each, flow, backend));
  const ordered = checksFirst(schedule(split, flow.values, order), flow.values);
  const { kernels, buffers, ...memory } = planMemory(ordered, flow.values, backend.limits);

  const plan = { kernels: kernels.map(({ kernel }) => kernel), buffers, numberCount: tape.numbers.length };
  const kernelNodes = kernels.map(({ nodes }) => nodes.toSorted((a, b) => a - b));
  return { plan, executable: backend.prepare(plan), sites, kernelNodes, ...memory };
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
