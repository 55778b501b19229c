import { type BackendLimits, OutOfMemoryError, type PlanBuffer } from "../backend.ts";
import type { CompiledPlan } from "../compile/compiled-plan.ts";
import type { Value } from "../flow/dataflow.ts";
import type { FusedKernel } from "../flow/fused-kernel.ts";
import { bytesOf } from "../ir/formats.ts";
import type { Kernel } from "../ir/kernel.ts";
import { countChecking } from "../schedule/checks-first.ts";
import { type Lifetime, liveBytesOf, packArena } from "./arena.ts";
import { assignBuffers, type Buffer, isPlainCopy } from "./assign-buffers.ts";

export interface MemoryPlan
  extends Pick<CompiledPlan, "ownBytes" | "firstSlab" | "outputs" | "liveBytes" | "checkingKernels"> {
  /** Their kernels now refer to `buffers`. */
  readonly kernels: readonly FusedKernel[];
  readonly buffers: readonly PlanBuffer[];
}

/** Puts every value in an input's allocation, in a new one if it survives, or in the arena. */
export function planMemory(
  kernels: readonly FusedKernel[],
  values: readonly Value[],
  limits: BackendLimits,
): MemoryPlan {
  const checkedAt = countChecking(kernels);
  const { buffers, bufferOf } = assignBuffers(kernels, values, checkedAt);
  const inputCount = buffers.filter(({ input }) => input >= 0).length;
  const fresh = buffers.filter(({ input, holder }) => input < 0 && holder.survives);
  const temporary = buffers.filter(({ input, holder }) => input < 0 && !holder.survives);

  const places: PlanBuffer[] = [];
  const place = (buffer: Buffer, allocation: number, byteOffset: number): void => {
    places[buffer.id] = { allocation, byteOffset, bytes: bytesIn(buffer) };
  };
  for (const buffer of buffers.slice(0, inputCount)) place(buffer, buffer.input, 0);
  for (const [i, buffer] of fresh.entries()) place(buffer, inputCount + i, 0);

  const slabBytes = limits.maxBytes - (limits.maxBytes % limits.alignment);
  for (const buffer of [...fresh, ...temporary]) assertFits(bytesIn(buffer), slabBytes);
  const lifetimes = temporary.map((buffer): Lifetime => {
    const bytes = Math.ceil(bytesIn(buffer) / limits.alignment) * limits.alignment;
    return { bytes, first: buffer.first, last: buffer.last };
  });
  const slabs: number[] = [];
  packArena(lifetimes, slabBytes).forEach((address, i) => {
    const [slab, byteOffset] = [Math.floor(address / slabBytes), address % slabBytes];
    slabs[slab] = Math.max(slabs[slab] ?? 0, byteOffset + lifetimes[i].bytes);
    place(temporary[i], inputCount + fresh.length + slab, byteOffset);
  });

  const live = liveBytesOf(lifetimes, kernels.length);
  const renamed = kernels.map((fused) => ({ ...fused, kernel: rename(fused.kernel, (value) => bufferOf[value].id) }));
  const isNeeded = (_: unknown, i: number): boolean => !copiesOntoItself(renamed[i].kernel);
  const needed = renamed.filter(isNeeded);
  return {
    kernels: needed,
    checkingKernels: countChecking(needed),
    buffers: places,
    ownBytes: [...fresh.map(bytesIn), ...slabs],
    firstSlab: fresh.length,
    outputs: buffers
      .filter(({ holder }) => holder.survives && holder.input < 0)
      .map(({ holder, id, first }) => ({
        node: holder.node,
        allocation: places[id].allocation,
        isLate: first >= checkedAt,
      })),
    liveBytes: live.filter(isNeeded),
  };
}

function assertFits(bytes: number, limit: number): void {
  if (bytes <= limit) return;
  throw new OutOfMemoryError(`a tensor of ${bytes} bytes is above this device's limit of ${limit} bytes for one`);
}

function bytesIn({ holder }: Buffer): number {
  return bytesOf(holder.format, holder.length);
}

function copiesOntoItself(kernel: Kernel): boolean {
  return isPlainCopy(kernel) && kernel.loads[0].buffer === kernel.stores[0].buffer;
}

function rename<K extends Kernel>(kernel: K, bufferOf: (value: number) => number): K {
  const move = <A extends { buffer: number }>(access: A): A => ({ ...access, buffer: bufferOf(access.buffer) });
  switch (kernel.kind) {
    case "loop":
      return { ...kernel, loads: kernel.loads.map(move), stores: kernel.stores.map(move) };
    case "contract": {
      const { left, right, loads, stores } = kernel;
      return { ...kernel, left: move(left), right: move(right), loads: loads.map(move), stores: stores.map(move) };
    }
    case "group":
      return { ...kernel, members: kernel.members.map((member) => rename(member, bufferOf)) };
    case "scan":
    case "sort":
      return { ...kernel, source: move(kernel.source), target: move(kernel.target) };
    case "scatter":
      return { ...kernel, source: move(kernel.source), index: move(kernel.index), target: move(kernel.target) };
    case "attention": {
      const moveAll = (named: object): object =>
        Object.fromEntries(Object.entries(named).map(([name, access]) => [name, move(access)]));
      return { ...kernel, loads: moveAll(kernel.loads), stores: moveAll(kernel.stores) };
    }
    case "custom":
      return { ...kernel, inputs: kernel.inputs.map(move), output: move(kernel.output) };
  }
}
