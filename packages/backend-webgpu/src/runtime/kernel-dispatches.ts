import { type Kernel, OutOfMemoryError } from "@kindling/graph";
import { ceilDiv, range, roundUp } from "../integers.ts";
import { launchesOf, workOf } from "../kernels/launches.ts";
import { mostWork, type Target } from "../kernels/target.ts";
import { LruCache } from "../lru-cache.ts";
import { Header, PARAM_BYTES } from "../wgsl/link.ts";
import type { Launch } from "../wgsl/shader.ts";
import type { Pipeline, Pipelines } from "./pipelines.ts";
import type { SlabSet } from "./slabs.ts";

/** Everything about a dispatch that is the same for all calls of its kernel whose buffers are in the same slabs. */
export interface Dispatch {
  readonly pipeline: Pipeline;
  readonly slabs: SlabSet;
  /** Some or all of a launch's workgroups, and their share of its work. */
  readonly firstGroup: number;
  readonly workgroups: number;
  readonly work: number;
  readonly params: Int32Array;
  /** In pairs: a parameter, and the kernel's buffer whose address a run adds to it. */
  readonly addresses: readonly number[];
  /** The same for the kernel's numbers. */
  readonly numbers: readonly number[];
  readonly hasGuards: boolean;
}

type SlabsOf = (buffer: number) => readonly number[];

const MAX_WORKGROUPS = 65535;
export const CACHED_PLACEMENTS = 16;

/** A kernel as dispatches. */
export class KernelDispatches {
  /** The sizes of its scratch buffers, which are numbered from -1 down. */
  readonly scratchBytes: number[] = [];
  readonly hasGuards: boolean;
  readonly #launches: readonly Launch[];
  readonly #work: number;
  readonly #target: Target;
  readonly #pipelines: Pipelines;
  /** Those that it binds. */
  readonly #buffers: readonly number[];
  readonly #byPlacement = new LruCache<Dispatch[]>(CACHED_PLACEMENTS);

  constructor(kernel: Kernel, target: Target, pipelines: Pipelines) {
    this.hasGuards = kernel.kind === "loop" && kernel.guards.length > 0;
    this.#launches = launchesOf(kernel, target, (elements) => ~(this.scratchBytes.push(4 * elements) - 1));
    this.#buffers = [...new Set(this.#launches.flatMap(({ buffers }) => buffers))];
    this.#work = workOf(kernel);
    this.#target = target;
    this.#pipelines = pipelines;
  }

  /** Starts to compile any pipeline that is new. */
  placed(slabsOf: SlabsOf): Dispatch[] {
    return this.#byPlacement.get(this.#buffers.map(slabsOf).join(";"), () =>
      shareDispatches(this.#launches, slabsOf).flatMap((members) => this.#cut(this.#dispatchOf(members, slabsOf))),
    );
  }

  #cut(whole: Dispatch): Dispatch[] {
    const pieces = Math.max(ceilDiv(whole.workgroups, MAX_WORKGROUPS), ceilDiv(whole.work, mostWork(this.#target)));
    if (pieces === 1) return [whole];
    const each = ceilDiv(whole.workgroups, pieces);
    return range(ceilDiv(whole.workgroups, each)).map((i) => {
      const workgroups = Math.min(each, whole.workgroups - i * each);
      return { ...whole, firstGroup: i * each, workgroups, work: (whole.work * workgroups) / whole.workgroups };
    });
  }

  #dispatchOf(members: readonly Launch[], slabsOf: SlabsOf): Dispatch {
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
      for (const { param, buffer } of member.addresses) addresses.push(first + param, buffer);
      for (const { param, number } of member.numbers) numbers.push(first + param, number);
    }
    params[Header.members] = members.length;
    const pipeline = this.#pipelines.get(
      members[0],
      slabsOfSlots.map((own) => own.map((slab) => slabs.indexOf(slab))),
      slabBytes,
    );
    return {
      pipeline,
      slabs: { slabs, key: slabs.join() },
      firstGroup: 0,
      workgroups,
      work: this.#work,
      params,
      addresses,
      numbers,
      hasGuards: this.hasGuards,
    };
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
