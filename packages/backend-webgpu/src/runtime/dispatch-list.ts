import { buffersOf, OutOfMemoryError, type Plan } from "@kindling/graph";
import { ceilDiv, range, roundUp } from "../integers.ts";
import { launchesOf, workOf } from "../kernels/launches.ts";
import { mostWork, type Target } from "../kernels/target.ts";
import { type Window, Windows } from "../kernels/windows.ts";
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
  /** In pairs: a parameter, and the allocation whose address a run adds to it. */
  readonly addresses: readonly number[];
  /** The same for the run's numbers. */
  readonly numbers: readonly number[];
  readonly hasGuards: boolean;
}

type SlabsOf = (buffer: number) => number[];

const MAX_WORKGROUPS = 65535;
const CACHED_PLACEMENTS = 16;

/** A plan as dispatches. They depend on which slab each allocation is in, but not on its address there. */
export class DispatchList {
  /** The sizes of the scratch allocations, which a run puts before the plan's own. Kernels take turns with them. */
  readonly scratchBytes: number[] = [];
  readonly hasGuards: boolean;
  readonly #plan: Plan;
  readonly #pipelines: Pipelines;
  readonly #target: Target;
  readonly #windows: readonly Window[];
  readonly #launches: Launch[][];
  readonly #byPlacement = new LruCache<Dispatch[]>(CACHED_PLACEMENTS);
  #inFirstSlab: Dispatch[] | undefined;

  constructor(plan: Plan, target: Target, pipelines: Pipelines) {
    this.#plan = plan;
    this.#pipelines = pipelines;
    this.#target = target;
    const windows = new Windows(plan.buffers, target.slabBytes, target.maxBuffers);
    const pieces = plan.kernels.map((kernel) => windows.piecesOf(kernel));
    this.#windows = windows.all;
    this.hasGuards = plan.kernels.some((_, kernel) => this.#guards(kernel));
    this.#launches = pieces.map((kernels) => {
      let reserved = 0;
      const reserve = (elements: number): number => {
        this.scratchBytes[reserved] = Math.max(this.scratchBytes[reserved] ?? 0, elements * 4);
        return windows.all.length + reserved++;
      };
      return kernels.flatMap((kernel) => launchesOf(kernel, target, reserve));
    });
  }

  /** Starts to compile any pipeline that is new. */
  dispatchesFor(allocations: readonly SlabRange[]): Dispatch[] {
    if (allocations.every(({ slab }) => slab === 0)) {
      this.#inFirstSlab ??= this.#place(() => 0);
      return this.#inFirstSlab;
    }
    const placement = allocations.map(({ slab }) => slab).join();
    return this.#byPlacement.get(placement, () => this.#place((allocation) => allocations[allocation].slab));
  }

  /** Those of the first `kernels`, or of all. */
  writtenAllocations(kernels?: number): number[] {
    return this.#plan.kernels
      .slice(0, kernels)
      .flatMap((kernel) => buffersOf(kernel).writes)
      .map((buffer) => this.#bufferAt(buffer).allocation);
  }

  #place(firstSlabOf: (allocation: number) => number): Dispatch[] {
    const slabsOf = (buffer: number): number[] => {
      const { allocation, firstSlab, slabs } = this.#bufferAt(buffer);
      return range(slabs).map((i) => firstSlabOf(allocation) + firstSlab + i);
    };
    return this.#launches.flatMap((launches, kernel) =>
      shareDispatches(launches, slabsOf).flatMap((members) => this.#cut(this.#dispatchOf(kernel, members, slabsOf))),
    );
  }

  #cut(whole: Dispatch): Dispatch[] {
    const pieces = Math.max(ceilDiv(whole.workgroups, MAX_WORKGROUPS), ceilDiv(whole.work, mostWork(this.#target)));
    const each = ceilDiv(whole.workgroups, pieces);
    return range(ceilDiv(whole.workgroups, each)).map((i) => {
      const workgroups = Math.min(each, whole.workgroups - i * each);
      return { ...whole, firstGroup: i * each, workgroups, work: (whole.work * workgroups) / whole.workgroups };
    });
  }

  #dispatchOf(kernel: number, members: readonly Launch[], slabsOf: SlabsOf): Dispatch {
    const slabsOfSlots = members[0].buffers.map(slabsOf);
    const slabs = [...new Set(slabsOfSlots.flat())];
    const { maxBuffers, slabBytes } = this.#target;
    if (slabs.length > maxBuffers) {
      throw new OutOfMemoryError(
        `webgpu: an op's tensors lie in ${slabs.length} bindings of ${slabBytes} bytes, and this device gives a kernel ` +
          `${maxBuffers}. Store the largest in a smaller format, or split it.`,
      );
    }
    const stride = roundUp(members[0].params.length, 4);
    const params = new Int32Array(Header.words + members.length * stride);
    const addresses: number[] = [];
    const numbers: number[] = [];
    let workgroups = 0;
    for (const [i, member] of members.entries()) {
      const first = Header.words + i * stride;
      params.set(member.params, first);
      if (member.shareable) params[first] = workgroups;
      workgroups += member.workgroups;
      for (const { param, buffer } of member.addresses) {
        const { allocation, byteOffset } = this.#bufferAt(buffer);
        params[first + param] += byteOffset / 4;
        addresses.push(first + param, allocation);
      }
      for (const { param, number } of member.numbers) numbers.push(first + param, number);
    }
    params[Header.members] = members.length;
    const pipeline = this.#pipelines.get(
      members[0],
      slabsOfSlots.map((own) => own.map((slab) => slabs.indexOf(slab))),
      slabBytes,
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

  #bufferAt(buffer: number): Omit<Window, "bytes"> {
    const window = this.#windows.at(buffer);
    if (window) return { ...window, allocation: this.scratchBytes.length + window.allocation };
    const allocation = buffer - this.#windows.length;
    return {
      allocation,
      byteOffset: 0,
      firstSlab: 0,
      slabs: ceilDiv(this.scratchBytes[allocation], this.#target.slabBytes),
    };
  }

  #guards(index: number): boolean {
    const kernel = this.#plan.kernels[index];
    return kernel.kind === "loop" && kernel.guards.length > 0;
  }
}

/** Gathers the members of a group that have the same code and slabs, as many as their parameters have room for. */
function shareDispatches(launches: readonly Launch[], slabsOf: SlabsOf): Launch[][] {
  const dispatches: Launch[][] = [];
  const open = new Map<string, Launch[]>();
  for (const launch of launches) {
    const key = launch.shareable ? `${launch.buffers.map(slabsOf).join(";")}:${launch.body}` : undefined;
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
