import { buffersOf, type Call, callsOf, type Kernel, type Plan } from "@kindling/graph";
import { ceilDiv, range } from "../integers.ts";
import type { Target } from "../kernels/target.ts";
import { type Window, Windows } from "../kernels/windows.ts";
import { LruCache } from "../lru-cache.ts";
import type { SlabRange } from "./heap.ts";
import { CACHED_PLACEMENTS, type Dispatch, type KernelDispatches } from "./kernel-dispatches.ts";

/** A dispatch in a plan. */
export interface PlannedDispatch {
  /** The position of its kernel. */
  readonly kernel: number;
  readonly dispatch: Dispatch;
  /** In threes: a parameter, the allocation whose address a run adds to it, and the words to add as well. */
  readonly addresses: readonly number[];
  /** For each of the kernel's numbers, its position among the run's. */
  readonly numbers: readonly number[];
}

/** A call, or a part of one that reaches a few slabs. */
interface Piece {
  readonly kernel: number;
  readonly call: Call;
  readonly dispatches: KernelDispatches;
}

/** A plan as dispatches. They depend on which slab each allocation is in, but not on its address there. */
export class DispatchList {
  /** The sizes of the scratch allocations, which a run puts before the plan's own. Kernels take turns with them. */
  readonly scratchBytes: number[] = [];
  readonly hasGuards: boolean;
  readonly #slabBytes: number;
  readonly #windows: readonly Window[];
  readonly #pieces: readonly Piece[];
  readonly #byPlacement = new LruCache<PlannedDispatch[]>(CACHED_PLACEMENTS);
  #inFirstSlab: PlannedDispatch[] | undefined;

  constructor(plan: Plan, { slabBytes, maxBuffers }: Target, prepare: (kernel: Kernel) => KernelDispatches) {
    const windows = new Windows(plan.buffers, slabBytes, maxBuffers);
    const pieces: Piece[] = [];
    callsOf(plan).forEach((whole, kernel) => {
      for (const call of windows.piecesOf(whole)) pieces.push({ kernel, call, dispatches: prepare(call.kernel) });
    });
    pieces.forEach(({ dispatches }) => {
      dispatches.scratchBytes.forEach((bytes, i) => {
        this.scratchBytes[i] = Math.max(this.scratchBytes[i] ?? 0, bytes);
      });
    });
    this.hasGuards = pieces.some(({ dispatches }) => dispatches.hasGuards);
    this.#slabBytes = slabBytes;
    this.#windows = windows.all;
    this.#pieces = pieces;
  }

  /** Starts to compile any pipeline that is new. */
  dispatchesFor(allocations: readonly SlabRange[]): PlannedDispatch[] {
    if (allocations.every(({ slab }) => slab === 0)) {
      this.#inFirstSlab ??= this.#place(() => 0);
      return this.#inFirstSlab;
    }
    const placement = allocations.map(({ slab }) => slab).join();
    return this.#byPlacement.get(placement, () => this.#place((allocation) => allocations[allocation].slab));
  }

  /** Those of the first `kernels`, or of all. */
  writtenAllocations(kernels = Infinity): number[] {
    return this.#pieces
      .filter(({ kernel }) => kernel < kernels)
      .flatMap(({ call }) => buffersOf(call.kernel).writes.map((buffer) => this.#allocationOf(call, buffer)));
  }

  #place(firstSlabOf: (allocation: number) => number): PlannedDispatch[] {
    const planned: PlannedDispatch[] = [];
    this.#pieces.forEach(({ kernel, call, dispatches }) => {
      const slabsOf = (buffer: number): number[] => {
        const { firstSlab, slabs } = this.#windowOf(call, buffer);
        return range(slabs).map((i) => firstSlabOf(this.#allocationOf(call, buffer)) + firstSlab + i);
      };
      dispatches.placed(slabsOf).forEach((dispatch) => {
        const addresses: number[] = [];
        for (let i = 0; i < dispatch.addresses.length; i += 2) {
          const buffer = dispatch.addresses[i + 1];
          const words = this.#windowOf(call, buffer).byteOffset / 4;
          addresses.push(dispatch.addresses[i], this.#allocationOf(call, buffer), words);
        }
        planned.push({ kernel, dispatch, addresses, numbers: call.numbers });
      });
    });
    return planned;
  }

  #allocationOf({ buffers }: Call, buffer: number): number {
    return buffer < 0 ? ~buffer : this.scratchBytes.length + this.#windows[buffers[buffer]].allocation;
  }

  #windowOf({ buffers }: Call, buffer: number): Pick<Window, "byteOffset" | "firstSlab" | "slabs"> {
    if (buffer >= 0) return this.#windows[buffers[buffer]];
    return { byteOffset: 0, firstSlab: 0, slabs: ceilDiv(this.scratchBytes[~buffer], this.#slabBytes) };
  }
}
