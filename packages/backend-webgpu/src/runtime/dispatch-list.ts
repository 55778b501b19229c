import { buffersOf, type Plan, type PlanBuffer } from "@kindling/graph";
import { ceilDiv, range, roundUp } from "../integers.ts";
import { launchesOf, workOf } from "../kernels/launches.ts";
import { mostWork, type Target } from "../kernels/target.ts";
import { LruCache } from "../lru-cache.ts";
import { Header, PARAM_BYTES } from "../wgsl/link.ts";
import type { Launch } from "../wgsl/shader.ts";
import type { SlabRange } from "./heap.ts";
import type { Pipeline, Pipelines } from "./pipelines.ts";
import type { SlabSet } from "./slabs.ts";

/** Everything about a dispatch that is the same from run to run. */
export interface Dispatch {
  readonly kernel: number;
  readonly pipeline: Pipeline;
  readonly slabs: SlabSet;
  /** Some or all of a launch's workgroups, and their share of its work. */
  readonly firstGroup: number;
  readonly workgroups: number;
  readonly work: number;
  readonly params: Int32Array;
  /** Which parameters a run adds an allocation's address to, and which a number. */
  readonly addresses: readonly { readonly param: number; readonly allocation: number }[];
  readonly numbers: readonly { readonly param: number; readonly number: number }[];
  readonly hasGuards: boolean;
}

const MAX_WORKGROUPS = 65535;
const CACHED_PLACEMENTS = 16;

/** A plan as dispatches. They depend on which slab each allocation is in, but not on its address there. */
export class DispatchList {
  /** The sizes of the scratch allocations, which a run puts before the plan's own. Kernels take turns with them. */
  readonly scratchBytes: number[] = [];
  readonly hasGuards: boolean;
  readonly #plan: Plan;
  readonly #pipelines: Pipelines;
  readonly #mostWork: number;
  readonly #launches: Launch[][];
  readonly #byPlacement = new LruCache<Dispatch[]>(CACHED_PLACEMENTS);
  #inFirstSlab: Dispatch[] | undefined;

  constructor(plan: Plan, target: Target, pipelines: Pipelines) {
    this.#plan = plan;
    this.#pipelines = pipelines;
    this.#mostWork = mostWork(target);
    this.hasGuards = plan.kernels.some((_, kernel) => this.#guards(kernel));
    this.#launches = plan.kernels.map((kernel) => {
      let reserved = 0;
      return launchesOf(kernel, target, (elements) => {
        this.scratchBytes[reserved] = Math.max(this.scratchBytes[reserved] ?? 0, elements * 4);
        return plan.buffers.length + reserved++;
      });
    });
  }

  /** Starts to compile any pipeline that is new. */
  dispatchesFor(allocations: readonly SlabRange[]): Dispatch[] {
    if (allocations.every(({ slab }) => slab === 0)) {
      this.#inFirstSlab ??= this.#place(() => 0);
      return this.#inFirstSlab;
    }
    const placement = allocations.map(({ slab }) => slab).join();
    return this.#byPlacement.get(placement, () =>
      this.#place((buffer) => allocations[this.#bufferAt(buffer).allocation].slab),
    );
  }

  /** Those of the first `kernels`, or of all. */
  writtenAllocations(kernels?: number): number[] {
    return this.#plan.kernels
      .slice(0, kernels)
      .flatMap((kernel) => buffersOf(kernel).writes)
      .map((buffer) => this.#bufferAt(buffer).allocation);
  }

  #place(slabOf: (buffer: number) => number): Dispatch[] {
    return this.#launches.flatMap((launches, kernel) =>
      shareDispatches(launches, slabOf).flatMap((members) => this.#cut(this.#dispatchOf(kernel, members, slabOf))),
    );
  }

  #cut(whole: Dispatch): Dispatch[] {
    const pieces = Math.max(ceilDiv(whole.workgroups, MAX_WORKGROUPS), ceilDiv(whole.work, this.#mostWork));
    const each = ceilDiv(whole.workgroups, pieces);
    return range(ceilDiv(whole.workgroups, each)).map((i) => {
      const workgroups = Math.min(each, whole.workgroups - i * each);
      return { ...whole, firstGroup: i * each, workgroups, work: (whole.work * workgroups) / whole.workgroups };
    });
  }

  #dispatchOf(kernel: number, members: readonly Launch[], slabOf: (buffer: number) => number): Dispatch {
    const slabsOfSlots = members[0].buffers.map(slabOf);
    const slabs = [...new Set(slabsOfSlots)];
    const stride = roundUp(members[0].params.length, 4);
    const params = new Int32Array(Header.words + members.length * stride);
    const addresses: Dispatch["addresses"][number][] = [];
    const numbers: Dispatch["numbers"][number][] = [];
    let workgroups = 0;
    for (const [i, member] of members.entries()) {
      const first = Header.words + i * stride;
      params.set(member.params, first);
      if (member.shareable) params[first] = workgroups;
      workgroups += member.workgroups;
      for (const { param, buffer } of member.addresses) {
        const { allocation, byteOffset } = this.#bufferAt(buffer);
        params[first + param] += byteOffset / 4;
        addresses.push({ param: first + param, allocation });
      }
      for (const { param, number } of member.numbers) numbers.push({ param: first + param, number });
    }
    params[Header.members] = members.length;
    const pipeline = this.#pipelines.get(
      members[0],
      slabsOfSlots.map((slab) => slabs.indexOf(slab)),
    );
    const hasGuards = this.#guards(kernel);
    return {
      kernel,
      pipeline,
      slabs: { slabs, key: slabs.join() },
      firstGroup: 0,
      workgroups,
      work: workOf(this.#plan.kernels[kernel]),
      params,
      addresses,
      numbers,
      hasGuards,
    };
  }

  #bufferAt(buffer: number): Omit<PlanBuffer, "bytes"> {
    const { buffers } = this.#plan;
    if (buffer >= buffers.length) return { allocation: buffer - buffers.length, byteOffset: 0 };
    return { ...buffers[buffer], allocation: this.scratchBytes.length + buffers[buffer].allocation };
  }

  #guards(index: number): boolean {
    const kernel = this.#plan.kernels[index];
    return kernel.kind === "loop" && kernel.guards.length > 0;
  }
}

/** Gathers the members of a group that have the same code and slabs, as many as their parameters have room for. */
function shareDispatches(launches: readonly Launch[], slabOf: (buffer: number) => number): Launch[][] {
  const dispatches: Launch[][] = [];
  const open = new Map<string, Launch[]>();
  for (const launch of launches) {
    const key = launch.shareable ? `${launch.buffers.map(slabOf)}:${launch.body}` : undefined;
    const members = key === undefined ? undefined : open.get(key);
    if (members && Header.words + (members.length + 1) * roundUp(launch.params.length, 4) <= PARAM_BYTES / 4) {
      members.push(launch);
    } else {
      dispatches.push([launch]);
      if (key !== undefined) open.set(key, dispatches[dispatches.length - 1]);
    }
  }
  return dispatches;
}
