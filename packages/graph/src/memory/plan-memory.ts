import { type BackendLimits, OutOfMemoryError, type PlanBuffer } from "../backend.ts";
import type { CompiledPlan } from "../compile/compiled-plan.ts";
import type { Buffered } from "../flow/buffered.ts";
import { bytesOf } from "../ir/formats.ts";
import { countChecking } from "../schedule/checks-first.ts";
import { type Lifetime, liveBytesOf, packArena } from "./arena.ts";

export interface MemoryPlan
  extends Pick<CompiledPlan, "ownBytes" | "firstSlab" | "outputs" | "liveBytes" | "checkingKernels"> {
  readonly buffers: readonly PlanBuffer[];
}

/** Puts every buffer in an input's allocation, in a new one if it survives, or in the arena. */
export function planMemory({ calls, buffers, lengths }: Buffered, limits: BackendLimits, isHasty: boolean): MemoryPlan {
  const sizes = buffers.map(({ format }, id) => bytesOf(format, lengths[id]));
  const where = (test: (buffer: Buffered["buffers"][number]) => boolean): number[] =>
    [...buffers.keys()].filter((id) => test(buffers[id]));
  const inputs = where(({ input }) => input >= 0);
  const fresh = where(({ input, node }) => input < 0 && node >= 0);
  const temporary = where(({ input, node }) => input < 0 && node < 0);

  const places = new Array<PlanBuffer>(buffers.length);
  const place = (id: number, allocation: number, byteOffset: number): void => {
    places[id] = { allocation, byteOffset, bytes: sizes[id] };
  };
  for (const id of inputs) place(id, buffers[id].input, 0);
  for (const [i, id] of fresh.entries()) place(id, inputs.length + i, 0);

  const maxBytes = limits.maxBytes - (limits.maxBytes % limits.alignment);
  const { slabBytes = maxBytes } = limits;
  for (const id of fresh.concat(temporary)) assertFits(sizes[id], maxBytes);
  const lifetimeOf = (id: number): Lifetime => {
    const { first, last } = buffers[id];
    return { bytes: Math.ceil(sizes[id] / limits.alignment) * limits.alignment, first, last };
  };
  const shared = temporary.filter((id) => sizes[id] <= slabBytes);
  const lifetimes = shared.map(lifetimeOf);
  const slabs: number[] = [];
  packArena(lifetimes, slabBytes, isHasty).forEach((address, i) => {
    const slab = Math.floor(address / slabBytes);
    slabs[slab] = Math.max(slabs[slab] ?? 0, (address % slabBytes) + lifetimes[i].bytes);
    place(shared[i], inputs.length + fresh.length + slab, address % slabBytes);
  });
  for (const id of temporary) {
    if (sizes[id] > slabBytes) place(id, inputs.length + fresh.length + slabs.push(sizes[id]) - 1, 0);
  }

  const live = liveBytesOf(
    temporary.map(lifetimeOf),
    buffers.reduce((end, { last }) => Math.max(end, last + 1), 0),
  );
  return {
    checkingKernels: countChecking(calls),
    buffers: places,
    ownBytes: fresh.map((id) => sizes[id]).concat(slabs),
    firstSlab: fresh.length,
    outputs: where(({ node }) => node >= 0).map((id) => {
      const { node, isLate } = buffers[id];
      return { node, allocation: places[id].allocation, isLate };
    }),
    liveBytes: calls.map(({ time }) => live[time] ?? 0),
  };
}

function assertFits(bytes: number, limit: number): void {
  if (bytes <= limit) return;
  throw new OutOfMemoryError(`a tensor of ${bytes} bytes is above this device's limit of ${limit} bytes for one`);
}
